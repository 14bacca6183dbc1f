import { DatabaseSync } from 'node:sqlite';

const database = new DatabaseSync(process.argv[2]);
database.exec('PRAGMA busy_timeout = 60000; BEGIN IMMEDIATE');
process.on('message', () => {
  database.close();
  process.disconnect();
});
process.send('locked');
