# What ksh93, mksh and yash each need beside marks.sh.
case ${KSH_VERSION-}:${YASH_VERSION-} in
*MIRBSD* | *LEGACY* | *PD*)
    # It does not expand PS2.
    PS2=$__repldrive_first$PS2$__repldrive_hide${__repldrive_osc}B\;k=s\;rd=$REPLDRIVE_NONCE$__repldrive_bell$__repldrive_show
    ;;
:?*)
    # It would draw a sign after output with no final newline, and take UTF-8 for keys with Alt.
    set +o le-promptsp -o le-noconvmeta
    PS1=${YASH_PS1-$PS1} PS2=${YASH_PS2-$PS2}
    unset YASH_PS1 YASH_PS2
    ;;
Version*)
    # So that the echo of a long line has only one newline.
    set +o multiline
    # It does not expand PS2, but can run a function whenever that is read.
    eval 'function PS2.get { .sh.value="$PS2${__repldrive_osc}B;k=s;rd=$__repldrive_nonce;n=$((__repldrive_count+=1))$__repldrive_bell"; }'
    __repldrive_unsave "${HISTFILE-$HOME/.sh_history}" " *eval .__rd_status=.*$REPLDRIVE_NONCE"
    ;;
esac
