# The first argument is whiptail or dialog.
tool=$1
shift
box() { "$tool" --title "A new project" "$@" 3>&1 >/dev/tty 2>&3; }
hosts=(prod-eu "")
for n in {0..27}; do hosts+=("host-$n" ""); done

ask() {
    case $1 in
    text) box --inputbox "Project name" 8 40 ;;
    default) box --inputbox Licence 8 40 MIT ;;
    confirm) box --yesno "Use git?" 8 40 && echo true || echo false ;;
    password) box --passwordbox "Deploy password" 8 40 ;;
    select) box --menu Colour 12 40 3 red warm green fresh blue cold ;;
    scrolling) box --menu Target 15 40 7 "${hosts[@]}" prod "" staging "" ;;
    checkboxes) box --separate-output --checklist Extras 12 40 3 lint "" off docs "" on tests "" off | paste -sd, ;;
    rejected)
        local question=Port answer
        until answer=$(box --inputbox "$question" 9 40) && [[ $answer =~ ^[0-9]+$ ]]; do question="Digits, please\nPort"; done
        echo "$answer"
        ;;
    esac
}

got=()
for step; do got+=("$(ask "$step")"); done
IFS='|'
echo "GOT ${got[*]}"
