# shellcheck shell=sh
# What every check may call. A check is a function, check_NAME, that runs in a subshell and is given the folder
# in which its marker file was found. $WORK is an empty folder of its own.

OPENED_MARK=.stowage-opened

# record KIND TEXT: adds a line to the findings. A name with a newline or a tab can't pass for another line.
record() {
  printf '%s\t%s\n' "$1" "$(printf %s "$2" | tr '\001-\037' ' ' | cut -c 1-600)" >> "$FINDINGS"
}

# count files|bytes|tables|rows NUMBER
count() { record "$1" "$2"; }

# The data was read, and is bad. Nothing else may call this.
damaged() { record damaged "$1"; }

warn() { record warning "$1"; }

# give_up REASON TEXT: ends the check, with nothing learned.
give_up() {
  record error "$1 $2"
  exit 1
}

# decline TEXT: ends a check that can't open this data. Its files are then only read.
decline() {
  record declined "$1"
  exit 0
}

has() { command -v "$1" > /dev/null 2>&1; }

# Prints the first of these programs that the image has.
first_program() {
  for program; do has "$program" && echo "$program" && return; done
  return 1
}

# bytes_at FILE OFFSET COUNT: in hexadecimal.
bytes_at() { od -An -v -tx1 -j "$2" -N "$3" "$1" 2> /dev/null | tr -d ' \n'; }

# number_at FILE OFFSET SIZE: an unsigned little-endian integer, or 0 beyond the end.
number_at() {
  number=$(od -An -tu"$3" -j "$2" -N "$3" "$1" 2> /dev/null)
  echo $((${number:-0}))
}

# A program that ran short of something says nothing about the data, whatever else it printed.
give_up_if_hindered() {
  if grep -Eiq 'No space left|quota exceeded|disk (is )?full' "$@"; then
    give_up OutOfSpace 'the check ran out of space'
  elif grep -Eiq 'out of memory|cannot allocate memory|bad_alloc|terminated by signal 9' "$@"; then
    give_up OutOfMemory 'the check ran out of memory'
  fi
  hindrance=$(grep -Eih 'Permission denied|Operation not permitted' "$@" | grep -Eiv 'warn|io_uring|lost\+found' | head -n 1)
  [ -z "$hindrance" ] || give_up Unreadable "$hindrance"
  hindrance=$(grep -Eih 'Too many open files|Read-only file system' "$@" | head -n 1)
  [ -z "$hindrance" ] || give_up CheckBroke "$hindrance"
}

give_up_if_unreadable() { [ -r "$1" ] || give_up Unreadable "$(shown "$1"): Permission denied"; }

# Only the kernel sends SIGKILL here, and it does so for memory.
give_up_if_killed() { [ "$1" != 137 ] || give_up OutOfMemory 'the check ran out of memory'; }

# The official images start as root, and become the owner of the data. Sets $AS_OWNER to the words that do so.
become_owner_of() {
  AS_OWNER=
  OWNER=$(stat -c %u "$1") group=$(stat -c %g "$1")
  [ "$(id -u)" = 0 ] && [ "$OWNER" != 0 ] || return 0
  for words in "gosu $OWNER:$group" "su-exec $OWNER:$group" \
    "setpriv --reuid=$OWNER --regid=$group --clear-groups" "chroot --userspec=$OWNER:$group /"; do
    $words true 2> /dev/null && AS_OWNER=$words && return
  done
}

# start_server PROBE COMMAND...: starts one on $DATA. Fails if the server ends before the function PROBE succeeds.
start_server() {
  probe=$1
  shift
  # So that a server without a single table is seen to be empty.
  count tables 0 && count rows 0
  # A server that doesn't wait for its disk may spoil the copy if its node goes down. main.sh looks for this mark.
  $AS_OWNER touch "$DATA/$OPENED_MARK" && sync "$DATA" 2> /dev/null
  # The first probe may come before the new process has emptied an earlier server's log.
  : > "$WORK/server.log"
  $AS_OWNER "$@" > "$WORK/server.log" 2>&1 &
  SERVER=$!
  trap stop_server EXIT
  until "$probe" > /dev/null 2>&1; do
    server_runs || return 1
    sleep 0.03 2> /dev/null || sleep 1
  done
}

server_runs() {
  [ -n "$SERVER" ] || return 1
  [ ! -d "/proc/$SERVER" ] || return 0
  wait "$SERVER"
  status=$? SERVER=
  give_up_if_killed "$status"
  return 1
}

# The copy is thrown away, so nothing needs to be written out.
stop_server() {
  [ -z "$SERVER" ] || { kill -s "${STOP_SIGNAL:-KILL}" "$SERVER" && wait "$SERVER"; } 2> /dev/null
  SERVER=
}

# judge_server_log DAMAGE COMPLAINT: ends the check after the server has failed. Both are patterns for its log.
# A failure counts against the data only if the log shows damage.
judge_server_log() {
  tail -n 30 "$WORK/server.log" >&2
  give_up_if_hindered "$WORK/server.log"
  evidence=$(grep -Ei "$1" "$WORK/server.log" | awk '!seen[$0]++' | head -n 2)
  [ -n "$evidence" ] || give_up EngineFailed "$(grep -E "$2" "$WORK/server.log" | head -n 2)"
  damaged "${READING:+$READING: }$evidence"
  exit 0
}

# This check's result also holds for the volume that has this folder, such as a separate one for the log.
also_covers() {
  for volume in "$VOLUMES"/*; do
    # shellcheck disable=SC2016
    find "$volume" -maxdepth 5 -type d -inum "$(stat -L -c %i "$1")" \
      -exec sh -c '[ "$1" -ef "$2" ]' sh {} "$1" \; -print 2> /dev/null | grep -q . && record covers "${volume##*/}"
  done
}

# The engine reads all the data in this folder, so the files check needn't read it again.
reads_whole() { record read "$(stat -c '%d:%i' "$1")"; }

# POSIX shell can't read a list of names that may hold newlines. So `sh -c "$KEEP_NAMES" FOLDER NAME...` puts
# each name in a file of its own, and `load_name FILE` sets $NAME to it.
# shellcheck disable=SC2016,SC2034
KEEP_NAMES='for name; do printf %s. "$name" > "$(mktemp "$0/XXXXXXXX")"; done'
load_name() { [ -f "$1" ] && NAME=$(cat "$1") && NAME=${NAME%.}; }

# A path as the user knows it: from the root of its volume.
shown() {
  within=${1#"$VOLUMES"/*/}
  if [ "$within" = "$1" ]; then echo .; else printf '%s\n' "$within"; fi
}
