# shellcheck shell=sh
# Checks each volume in the folder $VOLUMES, where it is a folder or a device named by its number, and writes one
# line for each to the file $REPORT. result.ts reads those lines. $SCRATCH is an empty folder.
#
#   $MARKERS    words of the form CHECK:FILE, by which an engine's folder is known
#   $CHOSEN     words of the form NUMBER:CHECK, for volumes whose check the user has picked
#   $HAND_OVER  set if another image will be tried when this one lacks sqlite3

# Sets what the functions below know of the volume that they work on.
turn_to() {
  FINDINGS=$SCRATCH/${1##*/}.findings VOLUME_NOTES=$SCRATCH/${1##*/} CHOSEN_CHECK=
  for word in $CHOSEN; do [ "${word%:*}" != "${1##*/}" ] || CHOSEN_CHECK=${word#*:}; done
}

is_wanted() { [ "${CHOSEN_CHECK:-$1}" = "$1" ]; }
has_found() { grep -Eq "^($1)" "$FINDINGS"; }

# run_check CHECK PATH
run_check() {
  WORK=$(mktemp -d "$SCRATCH/XXXXXXXX") && chmod 777 "$WORK" && cd "$WORK" || exit
  export HOME="$WORK" TMPDIR="$WORK"
  volume_findings=$FINDINGS FINDINGS=$WORK/findings
  : > "$FINDINGS"
  echo "Running the $1 check on $2"
  [ ! -e "$2/$OPENED_MARK" ] || record reopened yes
  ("check_$1" "$2"; record finished yes)
  # The mark may go only once what the server wrote is on the disk.
  [ ! -e "$2/$OPENED_MARK" ] || { sync -f "$2"; rm -f "$2/$OPENED_MARK"; } 2> /dev/null
  has_found 'finished|damaged|error|declined' || record error "CheckBroke the $1 check ended without a result"
  if has_found declined; then
    # It may have declined halfway, so its counts are void and its files are still to be read.
    grep -Ev '^(read|tables|rows)' "$FINDINGS" > "$WORK/remaining"
    FINDINGS=$WORK/remaining
  else
    record check "$1"
  fi
  cat "$FINDINGS" >> "$volume_findings"
  awk '$1 == "covers" { print $2 }' "$FINDINGS" | sort -u | while read -r other; do
    [ "$SCRATCH/$other.findings" = "$volume_findings" ] || cat "$FINDINGS" >> "$SCRATCH/$other.findings"
  done
  FINDINGS=$volume_findings
}

# Gives each engine's check the folders that hold its markers.
check_engines() {
  volume=$1 found=$VOLUME_NOTES.markers
  set --
  for word in $MARKERS; do set -- "$@" -o -name "${word#*:}"; done
  shift
  mkdir "$found"
  find "$volume" -maxdepth 5 \( "$@" \) -exec sh -c "$KEEP_NAMES" "$found" {} + 2> /dev/null
  checked=
  for entry in "$found"/*; do
    load_name "$entry" || continue
    for word in $MARKERS; do
      # shellcheck disable=SC2254
      case ${NAME##*/} in ${word#*:}) ;; *) continue ;; esac
      engine=${word%%:*} folder=${NAME%/*}
      key=" $engine:$(stat -c %i "$folder") "
      case $checked in *"$key"*) continue ;; esac
      checked=$checked$key
      ! is_wanted "$engine" || run_check "$engine" "$folder"
    done
  done
}

check_rest() {
  if [ ! -d "$1" ]; then
    run_check disk "$1"
    return
  fi
  if is_wanted sqlite && ! has_found check && find_sqlite_files; then
    run_check sqlite "$1"
    [ -n "$HAND_OVER" ] && ! has sqlite3 && record handover sqlite3
  fi
  has_found 'damaged|error|handover' || run_check files "$1"
}

# Says whom to run as next time, when this user may not read everything.
name_other_owner() {
  for type in f d b; do
    owner=$(find "$1" -name lost+found -prune -o -type "$type" ! -user "$(id -u)" -exec stat -c %u {} + 2> /dev/null | head -n 1)
    [ -z "$owner" ] || break
  done
  record owner "$owner"
}

# summarise NUMBER LENGTH: one line of tab-separated fields, with that much text at most.
summarise() {
  awk -F '\t' -v volume="$1" -v room="$2" '
    $1 ~ /^(files|bytes|tables|rows)$/ { total[$1] += $2; next }
    $1 == "check" { if (check == "") check = $2; next }
    !seen[$0]++ && ++lines[$1] <= 3 { text[$1] = text[$1] (lines[$1] > 1 ? "; " : "") $2 }
    function number(name) { return name in total ? sprintf("%.0f", total[name]) : "" }
    END {
      outcome = "sound"
      if (lines["declined"] && (check == "" || check == "files")) outcome = "declined"
      if (lines["handover"]) outcome = "handover"
      if (lines["error"]) outcome = "error"
      if (lines["damaged"]) outcome = "damaged"
      if (lines["damaged"] && lines["reopened"]) {
        outcome = "error"
        text[outcome] = "Interrupted an earlier pod was stopped while it checked this copy, and may have spoiled it"
      }
      if (lines[outcome] > 3) text[outcome] = text[outcome] "; and " (lines[outcome] - 3) " more"
      if (outcome == "sound" && lines["declined"]) text["warning"] = text["declined"] " " text["warning"]
      printf "%s\t%s\t%s\t%s\t%s\t%s\t%s\t%s\t%s\t%s\n", volume, check, outcome,
        number("files"), number("bytes"), number("tables"), number("rows"), text["owner"],
        substr(text[outcome], 1, int(room * 0.7)), substr(text["warning"], 1, int(room * 0.3))
    }' "$FINDINGS"
}

main() {
  # Marker names are patterns for find, and messages are read in English.
  export LC_ALL=C
  for tool in awk cat cut find grep head mktemp od sort stat tail tr xargs; do
    has "$tool" || { echo "this image has no $tool" > "$REPORT" && exit 127; }
  done
  set -- "$VOLUMES"/*
  # Files are counted before an engine changes them, and engines go before the rest, as one may cover several volumes.
  for path; do turn_to "$path" && : > "$FINDINGS" && { [ ! -d "$path" ] || count_files "$path"; }; done
  for path; do turn_to "$path" && { [ ! -d "$path" ] || check_engines "$path"; }; done
  for path; do turn_to "$path" && { has_found 'damaged|error' || check_rest "$path"; }; done

  # The kubelet keeps 4,096 bytes of a termination message.
  for path; do
    turn_to "$path"
    ! has_found 'error.Unreadable' || name_other_owner "$path"
    grep -E '^(damaged|error|declined|warning)' "$FINDINGS" | head -n 100 >&2
    summarise "${path##*/}" $((4000 / $# - 90))
  done > "$REPORT"
  ! grep -Eq '^(damaged|error)' "$SCRATCH"/*.findings
}
