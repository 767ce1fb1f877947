# shellcheck shell=sh
# MySQL and MariaDB: crash recovery, then every page of every table and index, and every value.
# Statements go through the plain client, since the official MySQL image has no mysqlcheck.

MYSQL_DAMAGE='corrupt|checksum mismatch|in the future|Assertion failure|got signal (6|11)|Missing (FILE|MLOG)_CHECKPOINT'
MYSQL_DAMAGE="$MYSQL_DAMAGE|ERROR.*(was not found|not found|is missing|missing redo|No such file|Cannot open|Can't open)"
MYSQL_DAMAGE="$MYSQL_DAMAGE|ERROR.*(bytes should have been read|is of a different size|should be at least|redo log|ib_logfile)"
MYSQL_DAMAGE="$MYSQL_DAMAGE|ERROR.*(Header page|page id|Failed to read page|Aria recovery failed|tablespace|data file)"

check_mysql() {
  DATA=$1
  # A backup that Percona's or MariaDB's tool made is no data folder until it has been prepared.
  [ ! -e "$DATA/xtrabackup_checkpoints" ] && [ ! -e "$DATA/mariadb_backup_checkpoints" ] || decline ''
  PATH=$PATH:/usr/sbin:/usr/libexec:/opt/bitnami/mariadb/sbin:/opt/bitnami/mariadb/bin:/opt/bitnami/mysql/bin
  server=$(first_program mariadbd mysqld) && CLIENT=$(first_program mariadb mysql) ||
    decline 'the volume holds MySQL or MariaDB data, but the image has no such server'
  give_up_if_unreadable "$DATA"
  reads_whole "$DATA"
  # Without these the server would make new ones, and start.
  [ -s "$DATA/ibdata1" ] || { damaged 'ibdata1 is missing or empty' && return; }
  if ! has_redo_log "$DATA" 2; then
    ! has_redo_log "$VOLUMES" 7 || give_up EngineFailed 'the redo log is not in the data folder'
    damaged 'the redo log (ib_logfile0, or #innodb_redo) is missing or empty'
    return
  fi

  find_short_tablespaces
  start_mysql "$server"
  mysql_statements > statements || judge_mysql_failure
  ask_mysql --force --binary-mode < statements > answers 2>&1
  judge_mysql_answers < answers > judged
  # InnoDB stops the server when it meets a damaged page.
  if ! mysql_is_ready > /dev/null 2>&1; then
    READING=$(awk -F '\t' '$1 == "reading" { name = $2 } END { print name }' answers)
    judge_mysql_failure
  fi
  give_up_if_hindered answers
  cat judged >> "$FINDINGS"
  # Pages of tables that were fine can be newer than the log, or damaged where no statement fails.
  evidence=$(grep -Ei 'in the future|ERROR.*corrupt' server.log | head -n 1)
  [ -z "$evidence" ] || grep -q ^damaged judged || damaged "$evidence"
  find_tables_without_definition
}

# has_redo_log FOLDER DEPTH
has_redo_log() {
  [ -n "$(find "$1" -maxdepth "$2" \( -name ib_logfile0 -o -name '#ib_redo*[0-9]' \) -size +0 2> /dev/null)" ]
}

# From the flags in a tablespace's first page. MariaDB's full_crc32 format sets bit 4, and has the size in bits
# 0 to 3. Otherwise bits 1 to 4 hold a compressed size, or bits 6 to 9 the plain one; 0 means 16 KiB.
page_size_of() {
  flags=$((0x0$(bytes_at "$1" 54 4)))
  power=$((flags & 16 ? flags & 15 : flags & 14 ? flags >> 1 & 15 : flags >> 6 & 15))
  case $power in [1-7]) echo $((512 << power)) ;; *) echo 16384 ;; esac
}

# A file grows before its first page says so. The server would quietly fill up one that has been cut.
find_short_tablespaces() {
  for file in "$DATA"/*.ibd "$DATA"/*/*.ibd; do
    # The page's type, which tells that it is a header.
    [ "$(bytes_at "$file" 24 2)" = 0008 ] || continue
    needed=$(((0x0$(bytes_at "$file" 46 4) - 1) * $(page_size_of "$file")))
    [ "$(stat -c %s "$file")" -ge "$needed" ] || damaged "$(shown "$file") is cut short of its $needed bytes"
  done
}

start_mysql() {
  become_owner_of "$DATA/ibdata1"
  # None of production's settings is wanted: they name its peers and its memory.
  set -- "$1" --no-defaults --datadir="$DATA" --socket="$WORK/socket" --pid-file="$WORK/pid" --tmpdir="$WORK" \
    --skip-networking --skip-grant-tables --skip-log-bin --loose-skip-slave-start --loose-skip-replica-start \
    --loose-mysqlx=OFF --loose-persisted-globals-load=OFF --event-scheduler=DISABLED --performance-schema=OFF \
    --secure-file-priv="$WORK" --innodb-page-size="$(page_size_of "$DATA/ibdata1")" --innodb-use-native-aio=OFF \
    --innodb-buffer-pool-load-at-startup=OFF --loose-innodb-log-file-size="$(stat -c %s "$DATA/ib_logfile0" 2> /dev/null || echo 50331648)"
  [ "$(id -u)" != 0 ] || [ -n "$AS_OWNER" ] || set -- "$@" --user=root
  start_server mysql_is_ready "$@" && return

  if grep -q 'tc-heuristic-recover' server.log; then
    # Transactions that were about to commit wait for the binary log's word, and it may lie elsewhere.
    # Some versions stop after rolling them back.
    start_server mysql_is_ready "$@" --tc-heuristic-recover=ROLLBACK && return
  elif grep -q 'Different lower_case_table_names' server.log; then
    set -- "$@" --lower-case-table-names=1
  else
    judge_mysql_failure
  fi
  start_server mysql_is_ready "$@" || judge_mysql_failure
}

ask_mysql() {
  "$CLIENT" --no-defaults --socket="$WORK/socket" --user=root --default-character-set=utf8mb4 \
    --batch --unbuffered --skip-column-names --skip-reconnect "$@"
}

mysql_is_ready() { [ -S "$WORK/socket" ] && ask_mysql --execute 'SELECT 1'; }

judge_mysql_failure() {
  server_runs
  # Under a container's seccomp profile, MySQL says that mbind is not permitted, and goes on.
  awk '!/^mbind/ { sub(/^.*\[ERROR\]( \[[^ ]*\])* /, "ERROR: "); print }' server.log > plain.log && mv plain.log server.log
  complaint=$(grep -Ei 'ERROR.*(encrypt|keyring|unknown (variable|option)|upgrade|downgrade|unsupported redo)' server.log | head -n 1)
  [ -z "$complaint" ] || give_up EngineFailed "$complaint"
  judge_server_log "$MYSQL_DAMAGE" ERROR
}

# The server writes them, and quotes the names. CHECK TABLE leaves out values that are stored outside their rows,
# which CHECKSUM TABLE reads.
mysql_statements() {
  ask_mysql --raw << 'EOF'
SELECT CONCAT('SELECT "reading", CONVERT(0x', HEX(name), ' USING utf8mb4); ',
  'CHECK TABLE ', name, ' EXTENDED; CHECKSUM TABLE ', name, ' EXTENDED; ',
  IF(table_schema IN ('mysql', 'sys'), '', CONCAT('SELECT "rows", COUNT(*) FROM ', name, ';')))
FROM (
  SELECT table_schema, CONCAT('`', REPLACE(table_schema, '`', '``'), '`.`', REPLACE(table_name, '`', '``'), '`') AS name
  FROM information_schema.tables
  WHERE table_type IN ('BASE TABLE', 'SYSTEM VERSIONED')
    AND table_schema NOT IN ('information_schema', 'performance_schema')
    AND COALESCE(engine, '') NOT IN ('CSV', 'MEMORY', 'FEDERATED', 'CONNECT', 'SPIDER', 'S3', 'BLACKHOLE')
) stored_here;
EOF
}

# The client exits with 0 whatever CHECK TABLE says. A table is sound only if it is called OK, and nothing fails.
judge_mysql_answers() {
  awk -F '\t' '
    function finish() {
      if (name == "" || (sound && !failed)) return
      is_damage = said ~ /[Cc]orrupt|crashed|missing|exist|Incorrect|from storage engine|find file|not be read/
      if (is_damage && said !~ /[Uu]pgrade|ncrypt/) print "damaged\t" name ":" said
      else print "error\tEngineFailed " name ":" said
    }
    $1 == "reading" { finish(); name = $2; said = ""; sound = failed = 0; next }
    $1 == "rows" { print "tables\t1\nrows\t" $2; next }
    $2 == "check" && ($4 == "OK" || $4 ~ /support check/) { sound = 1; next }
    $2 == "check" { said = said " " $4; if (tolower($3) == "error") failed = 1; next }
    /^ERROR/ { if (said == "") said = " " $0; failed = 1; next }
    NF == 2 && $2 == "NULL" { if (said == "") said = " its rows can not be read"; failed = 1 }
    END { finish() }'
}

# MariaDB knows a table by its .frm file, and says nothing of one that has lost it.
find_tables_without_definition() {
  [ ! -e "$DATA/mysql.ibd" ] || return 0
  for file in "$DATA"/*/*.ibd; do
    case ${file##*/} in '*.ibd' | FTS_* | '#sql'*) continue ;; esac
    table=${file%.ibd}
    [ -e "${table%%#[Ppi]#*}.frm" ] || damaged "$(shown "$table").frm is missing"
  done
}
