# shellcheck shell=sh
# PostgreSQL: crash recovery, then every page, index and value. Pages' checksums are verified as they are read.

POSTGRES_DAMAGE='could not locate (a valid|required) checkpoint|invalid (page|checkpoint|primary checkpoint|magic)'
POSTGRES_DAMAGE="$POSTGRES_DAMAGE|(FATAL|PANIC|ERROR): +(XX00[012]|58P01|58030)|PANIC|terminated by signal (6|7|11)"
POSTGRES_DAMAGE="$POSTGRES_DAMAGE|incorrect checksum|not a valid data directory|could not (open|read) (file|directory)"

check_postgres() {
  DATA=$1
  [ -e "$DATA/PG_VERSION" ] || [ -e "$DATA/global/pg_control" ] || decline ''
  give_up_if_unreadable "$DATA"
  find_postgres_programs
  reads_whole "$DATA"
  for link in "$DATA/pg_wal" "$DATA"/pg_tblspc/*; do
    [ -L "$link" ] || continue
    [ -d "$link" ] || leads_to_volume "$link" ||
      give_up IncompleteSet "$(shown "$link") leads to $(readlink "$link"), which is on no claim that the check could mount"
    [ -d "$link" ] || { damaged "$(shown "$link") leads to $(readlink "$link"), which is missing" && return; }
    also_covers "$link" && reads_whole "$link/"
  done
  if ! pg_controldata "$DATA" > control 2>&1 || grep -q 'CRC checksum does not match' control; then
    give_up_if_hindered control
    damaged "global/pg_control: $(head -n 1 control)"
    return
  fi
  find_end_of_wal

  start_postgres
  connect_as_superuser
  # Recovery takes a hole in the log for its end, and writes a checkpoint there.
  if has_crashed && [ "$(ask_postgres -c "SELECT checkpoint_lsn < '$NEWEST_RECORD' FROM pg_control_checkpoint()")" = t ]; then
    damaged "pg_wal has a missing or damaged file: recovery stopped before the record at $NEWEST_RECORD"
    return
  fi
  [ "$(control_value 'Data page checksum version')" != 0 ] ||
    warn 'data checksums are off, so a changed value can go unseen'

  ask_postgres -c 'UPDATE pg_database SET datallowconn = true WHERE NOT datallowconn' \
    -c 'SELECT oid FROM pg_database WHERE datconnlimit <> -2' > databases || judge_postgres_failure
  first_database=$PGDATABASE
  while read -r oid <&3; do
    # The dot keeps a newline at the end of the name.
    name=$(PGDATABASE=$first_database ask_postgres -c "SELECT datname || '.' FROM pg_database WHERE oid = $oid") ||
      judge_postgres_failure
    PGDATABASE=${name%.}
    check_postgres_database
  done 3< databases
}

# Whether what exists of a broken link's path is on one of the restored volumes.
leads_to_volume() {
  target=$(readlink "$1")
  case $target in /*) ;; *) target=${1%/*}/$target ;; esac
  until [ -e "$target/" ]; do target=${target%/*}; done
  stat -c %d "$VOLUMES"/* | grep -qx "$(stat -c %d "$target/")"
}

# Debian's and Red Hat's packages keep the server's programs off the PATH.
find_postgres_programs() {
  version=$(head -c 10 "$DATA/PG_VERSION" 2> /dev/null | tr -cd '0-9.')
  PATH=/usr/lib/postgresql/$version/bin:/usr/pgsql-$version/bin:$PATH:/opt/bitnami/postgresql/bin
  has postgres && has psql && has pg_controldata ||
    decline 'the volume holds PostgreSQL data, but the image has no PostgreSQL server'
  case $version in
    '') damaged 'PG_VERSION is missing or garbled' && exit ;;
    9.* | 1[0-3]) decline "the check needs PostgreSQL 14 or later, and this is $version" ;;
  esac
  postgres --version | grep -Eq "\) ${version}[^0-9]" ||
    decline "$(shown "$DATA") is of PostgreSQL $version, but the image has $(postgres --version)"
}

control_value() { awk -F ': +' -v name="$1" '$1 == name { print $2 }' control; }

# Sets $NEWEST_RECORD to where the first record of the log's newest file in use lies. Files after that one are
# recycled, and hold no record that fits their names. They follow it without a gap, unless the true newest is lost.
find_end_of_wal() {
  NEWEST_RECORD=0/0 later=
  has pg_waldump || return 0
  timeline=$(printf %08X "$(control_value "Latest checkpoint's TimeLineID")")
  per_number=$((0x100000000 / $(control_value 'Bytes per WAL segment')))
  find "$DATA/pg_wal/" -maxdepth 1 -name "$timeline????????????????" | awk -F / '{ print $NF }' | sort -r > segments
  while read -r name <&3; do
    place=$((0x$(echo "$name" | cut -c 9-16) * per_number + 0x$(echo "$name" | cut -c 17-24)))
    first=$(pg_waldump -n 1 "$DATA/pg_wal/$name" 2> /dev/null | awk -F 'lsn: ' 'NF > 1 { sub(/,.*/, "", $2); print $2 }')
    [ -n "$first" ] || { later=$place && continue; }
    NEWEST_RECORD=$first
    [ "${later:-$((place + 1))}" = $((place + 1)) ] || ! has_crashed || damaged "pg_wal lacks the file after $name"
    return 0
  done 3< segments
}

has_crashed() { ! grep -q 'cluster state: *shut down$' control; }

start_postgres() {
  become_owner_of "$DATA/PG_VERSION"
  [ "$(id -u)" != 0 ] || [ -n "$AS_OWNER" ] ||
    give_up EngineFailed 'PostgreSQL refuses to run as root, and the check could not become the owner of the data'
  [ -z "$AS_OWNER" ] || chown "$OWNER" "$DATA" 2> /dev/null
  # fsGroup opens the folder to its group, which the server refuses.
  $AS_OWNER chmod 0700 "$DATA" 2> /dev/null
  # Some extensions' tables and log records can't be read without their library.
  libraries=$($AS_OWNER postgres -D "$DATA" -C shared_preload_libraries 2> /dev/null)
  # None of production's other settings is wanted: they name its peers, its archive and its memory.
  $AS_OWNER rm -rf "$DATA"/standby.signal "$DATA"/recovery.signal "$DATA"/recovery.conf "$DATA"/postmaster.pid \
    "$DATA"/postgresql.auto.conf "$DATA"/pg_replslot/*
  echo 'local all all trust' > hba.conf
  cat > postgresql.conf <<- EOF
	hba_file = '$WORK/hba.conf'
	ident_file = '/dev/null'
	listen_addresses = ''
	unix_socket_directories = '$WORK'
	autovacuum = off
	max_worker_processes = 0
	max_logical_replication_workers = 0
	max_parallel_workers_per_gather = 0
	max_connections = 30
	max_replication_slots = 200
	max_prepared_transactions = $(control_value 'max_prepared_xacts setting')
	max_locks_per_transaction = $(control_value 'max_locks_per_xact setting')
	dynamic_shared_memory_type = mmap
	fsync = off
	full_page_writes = off
	log_error_verbosity = verbose
	log_line_prefix = ''
	EOF
  chmod a+r hba.conf postgresql.conf
  export PGHOST="$WORK" PGPORT=5432
  STOP_SIGNAL=QUIT
  set -- postgres -D "$DATA" -p "$PGPORT" -c config_file="$WORK/postgresql.conf"
  [ -n "$libraries" ] && start_server postgres_is_ready "$@" -c shared_preload_libraries="$libraries" && return
  start_server postgres_is_ready "$@" || judge_postgres_failure
}

postgres_is_ready() { grep -q 'ready to accept connections' server.log; }

judge_postgres_failure() {
  ! grep -Eq 'database files are incompatible|could not (access|load) (file|library)' server.log ||
    give_up EngineFailed "$(grep -E 'FATAL|ERROR|DETAIL' server.log | head -n 2)"
  judge_server_log "$POSTGRES_DAMAGE" 'FATAL|ERROR'
}

ask_postgres() { psql --no-psqlrc --quiet --tuples-only --no-align --set ON_ERROR_STOP=1 "$@"; }

# Usually postgres. Otherwise the name is among the strings in the file of roles, whose number is in a map.
connect_as_superuser() {
  # These override what production has set for a role or a database. A replica fires no ordinary trigger.
  export PGUSER PGDATABASE PGOPTIONS='-c statement_timeout=0 -c lock_timeout=0 -c default_transaction_read_only=off
    -c session_replication_role=replica -c search_path=pg_catalog,stowage_check -c jit=off -c role=none -c session_preload_libraries=
    -c default_tablespace= -c client_min_messages=warning -c maintenance_work_mem=64MB -c work_mem=4MB'
  roles=$(od -An -v -tu4 -j 8 "$DATA/global/pg_filenode.map" 2> /dev/null |
    awk '{ for (each = 1; each < NF; each += 2) if ($each == 1260) print $(each + 1) }')
  { echo postgres && tr -s '\000-\037' '\n' < "$DATA/global/${roles:-1260}" | grep -aEv '^pg_|SCRAM-SHA|^.$' | sort -u; } > names
  for PGDATABASE in postgres template1; do
    while IFS= read -r PGUSER <&3; do
      [ "$(ask_postgres -c 'SHOW is_superuser' 2> /dev/null)" != on ] || return 0
    done 3< names
  done
  judge_postgres_failure
}

check_postgres_database() {
  READING="the database $PGDATABASE"
  postgres_tasks | ask_postgres --set with_shared="$([ "$PGDATABASE" = "$first_database" ] && echo yes || echo no)" > /dev/null 2> errors || {
    ! grep -Eq 'extension.*(control file|not available)' errors ||
      decline 'the image lacks the extensions amcheck and pageinspect'
    judge_postgres_failure
  }
  sessions=
  for session in 1 2 3 4; do
    ask_postgres -c 'CALL stowage_check.work()' > /dev/null 2>> errors &
    sessions="$sessions $!"
    [ "$session" -lt "$(nproc 2> /dev/null || echo 2)" ] || break
  done
  for session in $sessions; do wait "$session" || judge_postgres_failure; done
  ask_postgres -c "SELECT kind || E'\t' || finding FROM findings" >> "$FINDINGS" || judge_postgres_failure
  give_up_if_hindered server.log
}
