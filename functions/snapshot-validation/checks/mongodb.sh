# shellcheck shell=sh
# MongoDB: recovery, then full validation of every collection and its indexes.
# https://www.mongodb.com/docs/manual/reference/command/validate/

MONGODB_DAMAGE='checksum|corrupt|WT_PANIC|WT_TRY_SALVAGE|WT_ERROR|read error|illegal file format|missing'
MONGODB_DAMAGE="$MONGODB_DAMAGE|No such file|does not appear to be a WiredTiger"

check_mongodb() {
  DATA=$1
  PATH=$PATH:/opt/bitnami/mongodb/bin
  has mongod && CLIENT=$(first_program mongosh mongo) ||
    decline 'the volume holds MongoDB data, but the image lacks mongod or its shell'
  give_up_if_unreadable "$DATA"
  reads_whole "$DATA"
  # Without these the server would start afresh, or from its last checkpoint, and say nothing.
  for file in WiredTiger.wt _mdb_catalog.wt; do
    [ -s "$DATA/$file" ] || { damaged "$file is missing or empty" && return; }
  done
  journal=$(awk -F 'checkpoint_lsn=[(]' 'NF > 1 && $2 + 0 < 4294967295 { printf "journal/WiredTigerLog.%010d", $2 }' \
    "$DATA/WiredTiger.turtle" 2> /dev/null)
  [ -z "$journal" ] || [ -s "$DATA/$journal" ] || { damaged "$journal is missing, and recovery starts there" && return; }
  [ ! -L "$DATA/journal" ] || also_covers "$DATA/journal"

  become_owner_of "$DATA/WiredTiger.wt"
  set -- mongod --dbpath "$DATA" --bind_ip "$WORK/mongo.sock" --unixSocketPrefix "$WORK" --wiredTigerCacheSizeGB 0.25 \
    --setParameter ttlMonitorEnabled=false --setParameter diagnosticDataCollectionEnabled=false
  # The server refuses folder options other than those in storage.bson, where a true is the byte 1.
  for option in directoryPerDB:--directoryperdb directoryForIndexes:--wiredTigerDirectoryForIndexes; do
    tr '\000\001' '=1' < "$DATA/storage.bson" 2> /dev/null | grep -aq "${option%:*}=1" && set -- "$@" "${option#*:}"
  done
  start_server mongodb_is_ready "$@" || judge_mongodb_failure
  ask_mongodb validate
  if grep -q '^replica' answers; then
    # A member's collections stand at its last checkpoint. What came after is in its oplog.
    kill "$SERVER" && wait "$SERVER"
    start_server mongodb_is_ready "$@" --setParameter recoverFromOplogAsStandalone=true \
      --setParameter takeUnstableCheckpointOnShutdown=true || judge_mongodb_failure
    ask_mongodb replayed
  fi
  if ! grep -q '^done' answers; then
    READING=$(awk -F '\t' '$1 == "reading" { name = $2 } END { print name }' answers)
    tail -n 5 answers >&2
    give_up_if_hindered answers
    grep -q '"s":"[EF]"' server.log || ! server_runs || give_up EngineFailed "$CLIENT: $(tail -n 1 answers)"
    judge_mongodb_failure
  fi
  grep -E '^(damaged|error|tables|rows)	' answers >> "$FINDINGS"
  # The server builds a lost index again as it starts.
  rebuilt=$(grep -i 'index data is missing' server.log | head -n 1)
  [ -z "$rebuilt" ] || damaged "an index's file is missing: ${rebuilt#*\"attr\":}"
}

mongodb_is_ready() { grep -q 'aiting for connections' server.log; }

judge_mongodb_failure() {
  server_runs
  # Of each error only the innermost message is worth showing, and a dump of a block holds users' data.
  awk '/"s":"[EF]"/ && !/corrupt_dump/ { sub(/.*"msg":"/, ""); sub(/"}+$/, ""); print }' server.log > errors.log
  mv errors.log server.log
  ! grep -Eiq 'featureCompatibilityVersion|incompatible|UPGRADE PROBLEM|encrypt' server.log ||
    give_up EngineFailed "$(head -n 1 server.log)"
  judge_server_log "$MONGODB_DAMAGE" .
}

# ask_mongodb validate|replayed: works in mongosh and in the older shell.
ask_mongodb() {
  { echo "const hasReplayed = '$1' === 'replayed';" && mongodb_script; } > validate.js
  socket=$(printf %s "$WORK/mongo.sock" | awk '{ gsub("/", "%2F"); print }')
  "$CLIENT" --quiet --norc "mongodb://$socket/admin?directConnection=true" validate.js > answers 2>&1 < /dev/null
  give_up_if_killed $?
}

mongodb_script() {
  cat << 'EOF'
function say(kind, text) {
  print(kind + '\t' + String(text).replace(/[\x00-\x1f]/g, ' ').slice(0, 600));
}
function validate(database, name) {
  const title = database.getName() + '.' + name;
  say('reading', title);
  let result;
  try {
    result = database.runCommand({ validate: name, full: true });
  } catch (error) {
    if (!error.codeName) throw error;
    result = { errmsg: error.message, codeName: error.codeName };
  }
  // The command succeeds whatever it finds.
  if (result.codeName === 'DataCorruptionDetected') say('damaged', title + ': ' + result.errmsg);
  else if (!result.ok) say('error', 'EngineFailed ' + title + ': ' + result.errmsg);
  else if (!result.valid) say('damaged', title + ': ' + result.errors.join(' ').replace(/\{.*"msg":"([^"]*)".*\}/, '$1'));
  else if (!['admin', 'config', 'local'].includes(database.getName())) {
    say('tables', 1);
    say('rows', Number(result.nrecords));
  }
}
if (!hasReplayed && db.getSiblingDB('local').getCollectionNames().includes('oplog.rs')) say('replica', '');
else {
  for (const { name } of db.adminCommand({ listDatabases: 1, nameOnly: true }).databases) {
    const database = db.getSiblingDB(name);
    for (const collection of database.getCollectionInfos({ type: 'collection' })) validate(database, collection.name);
  }
  say('done', '');
}
EOF
}
