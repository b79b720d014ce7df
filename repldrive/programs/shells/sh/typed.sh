# Follows marks.sh into a shell that is running already.

__repldrive_nonce=$REPLDRIVE_NONCE
unset REPLDRIVE_NONCE REPLDRIVE_KEEPS_HISTORY
__repldrive_install
