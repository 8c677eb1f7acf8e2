import assert from 'node:assert/strict'
import PgBoss from 'pg-boss'

async function start() {
  const boss = new PgBoss({ connectionString: process.env.DATABASE_URL })
  boss.on('error', error => assert.fail(error))
  return boss.start()
}

// The first start installs the schema, and the second finds it.
await (await start()).stop()
const boss = await start()

await boss.createQueue('failed')
await boss.createQueue('mail', { retryLimit: 1, deadLetter: 'failed' })
await boss.createQueue('digest', { policy: 'stately' })
assert.deepEqual((await boss.getQueues()).map(queue => queue.name).filter(name => !name.startsWith('__')).sort(), ['digest', 'failed', 'mail'])

// Workers that fetch at once each get other jobs, the most urgent first.
await boss.insert(Array.from({ length: 39 }, (_, n) => ({ name: 'mail', data: { n } })))
const urgent = await boss.send('mail', { n: 39 }, { priority: 1 })
await boss.sendAfter('mail', { n: 40 }, {}, 3600)
assert.equal((await boss.fetch('mail'))[0].id, urgent)
const batches = await Promise.all(Array.from({ length: 3 }, () => boss.fetch('mail', { batchSize: 13 })))
const ids = batches.flat().map(job => job.id)
assert.equal(new Set(ids).size, 39)
assert.equal((await boss.complete('mail', ids, { sent: true })).affected, 39)
assert.equal(await boss.getQueueSize('mail'), 1)

// A job is retried once, and then goes to the dead letter queue.
await boss.fail('mail', urgent)
assert.equal((await boss.fetch('mail'))[0].id, urgent)
await boss.fail('mail', urgent, { reason: 'bounced' })
assert.equal((await boss.getJobById('mail', urgent)).state, 'failed')
assert.deepEqual((await boss.fetch('failed')).map(job => job.data), [{ n: 39 }])

// A policy keeps a second job out.
assert.notEqual(await boss.send('digest', {}), null)
assert.equal(await boss.send('digest', {}), null)

await boss.subscribe('signed-up', 'mail')
await boss.publish('signed-up', { n: 41 })
const handled = await new Promise(resolve => boss.work('mail', { pollingIntervalSeconds: 0.5 }, async ([job]) => resolve(job.data)))
assert.deepEqual(handled, { n: 41 })

await boss.schedule('digest', '0 3 * * *', {}, { tz: 'Europe/Lisbon' })
assert.deepEqual((await boss.getSchedules()).map(schedule => schedule.cron), ['0 3 * * *'])
await boss.unschedule('digest')
await boss.maintain()
await boss.deleteJob('digest', (await boss.fetch('digest'))[0].id)
await boss.deleteQueue('digest')
assert.equal(await boss.getQueue('digest'), null)
await boss.stop()
console.log('ok')
