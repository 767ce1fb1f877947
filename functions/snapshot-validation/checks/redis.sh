# shellcheck shell=sh
# Redis and Valkey: the RDB file and the append-only files. Their checkers need no server, and little memory.
# https://redis.io/docs/latest/operate/oss_and_stack/management/persistence/

check_redis() {
  RDB_CHECKER=$(first_program redis-check-rdb valkey-check-rdb) &&
    AOF_CHECKER=$(first_program redis-check-aof valkey-check-aof) ||
    decline 'the volume holds Redis data, but the image has no redis-check-rdb'
  KEYS=0 HAS_COMMANDS=
  if [ -d "$1/appendonlydir" ]; then
    check_redis_manifest "$1/appendonlydir"
  elif [ -f "$1/appendonly.aof" ]; then
    check_redis_aof "$1/appendonly.aof" last
  fi
  # A server that has append-only files loads those, and only their keys count.
  keys_in_aof=$KEYS
  [ ! -e "$1/dump.rdb" ] || check_redis_rdb "$1/dump.rdb"
  [ ! -d "$1/appendonlydir" ] || [ "$keys_in_aof" = 0 ] || KEYS=$keys_in_aof
  # How many keys a list of commands leaves is known only by running them.
  [ -n "$HAS_COMMANDS" ] || count rows "$KEYS"
}

check_redis_manifest() {
  folder=$1
  set -- "$folder"/*.manifest
  for manifest; do case ${manifest##*/} in temp-*) ;; *) break ;; esac done
  if [ ! -f "$manifest" ]; then
    # Turning the log on makes its folder first, and the manifest only after the first rewrite.
    set -- "$folder"/*.base.*
    [ ! -f "$1" ] || damaged "$(shown "$folder") has lost its manifest"
    return
  fi
  give_up_if_unreadable "$manifest"
  if [ ! -s "$manifest" ] || grep -aEvq '^(#|file .+ seq [0-9]+ type [bhi]( |$))' "$manifest"; then
    damaged "$(shown "$manifest") is not a list of files"
    return
  fi
  # History files are about to be deleted, and never loaded.
  awk '!/^#/ && !/ type h/ { sub(/^file "?/, ""); sub(/"? seq .*/, ""); print }' "$manifest" > parts
  last=$(tail -n 1 parts)
  while IFS= read -r part <&3; do
    if [ ! -f "$folder/$part" ]; then
      damaged "$(shown "$folder/$part") is missing"
    elif [ "${part%.rdb}" != "$part" ]; then
      check_redis_rdb "$folder/$part"
    else
      check_redis_aof "$folder/$part" "$([ "$part" != "$last" ] || echo last)"
    fi
  done 3< parts
}

# run_redis_checker PROGRAM FILE
run_redis_checker() {
  give_up_if_unreadable "$2"
  "$1" "$2" > output 2>&1 < /dev/null
  status=$?
  give_up_if_killed "$status"
  return "$status"
}

check_redis_rdb() {
  if run_redis_checker "$RDB_CHECKER" "$1" && grep -q 'RDB looks OK' output; then
    KEYS=$((KEYS + $(awk '/ keys read/ { keys = $2 } END { print keys + 0 }' output)))
    ! grep -q 'checksum disabled' output || warn "$(shown "$1") was saved without a checksum"
  elif grep -q "Can't handle RDB format version [1-9][0-9]*\$" output; then
    give_up EngineFailed "$(shown "$1") was written by a newer server than the image's"
  else
    damaged "$(shown "$1"): $(grep -aA 1 'RDB ERROR' output | tail -n 1 | grep . || tail -n 1 output)"
  fi
}

# check_redis_aof FILE [last]
check_redis_aof() {
  [ -s "$1" ] || return 0
  HAS_COMMANDS=yes
  # The checker opens the file for writing, though it changes nothing.
  [ -w "$1" ] || give_up Unreadable "$(shown "$1"): Permission denied"
  run_redis_checker "$AOF_CHECKER" "$1" && return
  # A crash cuts the last command short, and the server loads all before it.
  if [ "$2" = last ] && is_torn_tail "$1"; then return; fi
  damaged "$(shown "$1"): $(grep -aE '^0x|rror|ok_up_to' output | head -n 2 | tr -s ' ')"
}

# The checker must have met the end of the file, and no whole command may follow the one that it stopped at.
is_torn_tail() {
  sound=$(awk -F 'ok_up_to=' 'NF > 1 { print $2 + 0 }' output)
  [ -n "$sound" ] || return 1
  grep -aq 'Reached EOF before reading EXEC' output && ! grep -aq 'format error' output && return
  [ "$(bytes_at "$1" "$sound" 1)" = 2a ] || [ "$(bytes_at "$1" "$sound" 1)" = 23 ] || return 1
  grep -aEq 'Expected to read [0-9]+ bytes' output && return
  # Otherwise it stopped in a line of lengths, which must be the last.
  stop=$(awk -F '[ :]+' '/^0x/ { print "0x" $2; exit }' output)
  [ $(($(stat -c %s "$1") - ${stop:-$sound})) -lt 32 ]
}
