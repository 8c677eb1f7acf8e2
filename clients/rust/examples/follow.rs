//! The Rust client as tests/clients drives it. That package's doc gives the protocol.

use std::{env, future::Future, io, time::UNIX_EPOCH};

use eddy::{Client, Error, NoTls};
use serde_json::{json, to_string, value::RawValue};

#[derive(serde::Deserialize)]
struct Job {
    url: String,
    name: String,
    query: String,
    tables: Option<Vec<String>>,
    params: Option<Vec<String>>,
    after: Option<i64>,
    limit: i64,
}

#[tokio::main(flavor = "current_thread")]
async fn main() {
    let job: Job = serde_json::from_str(&env::args().nth(1).unwrap()).unwrap();
    // Spawning shows that the futures are Send.
    if let Err(error) = tokio::spawn(follow(job)).await.unwrap() {
        let code = error.code().map(|state| state.code());
        println!("{}", json!({"error": error.to_string(), "code": code}));
    }
    println!("{}", json!({"state": "ended"}));
    end_of_input().await;
}

fn end_of_input() -> impl Future + Unpin {
    tokio::task::spawn_blocking(|| io::copy(&mut io::stdin(), &mut io::sink()))
}

async fn follow(job: Job) -> Result<(), Error> {
    let client = Client::connect(&job.url, NoTls).await?;
    match job.query.as_str() {
        "" => follow_changes(client, job).await,
        _ => follow_query(client, job).await,
    }
}

async fn follow_changes(client: Client, mut job: Job) -> Result<(), Error> {
    let mut cdc = client.cdc();
    if !job.name.is_empty() {
        cdc = cdc.named(&job.name);
    }
    if let Some(seq) = job.after {
        cdc = cdc.after(seq);
    }
    let tables: Vec<_> = job.tables.iter().flatten().map(String::as_str).collect();
    let mut changes = cdc.subscribe(&tables).await?;
    let mut stop = end_of_input();
    while let Some(event) =
        tokio::select! { event = changes.next() => event, _ = &mut stop => None }
    {
        let event = event?;
        let fields = json!({
            "seq": event.seq,
            "commit_seq": event.commit_seq,
            "committed_at": event.committed_at.duration_since(UNIX_EPOCH).unwrap().as_secs(),
            "table": event.table,
            "op": format!("{:?}", event.op).to_lowercase(),
            "role": event.role,
            "actor": event.actor.unwrap_or_default(),
            "last_in_commit": event.last_in_commit,
        });
        // json! would round the rows' numbers.
        let [key, old, new] = [event.key, event.old, event.new].map(|row| to_string(&row).unwrap());
        println!(
            r#"{{"key":{key},"old":{old},"new":{new},{}"#,
            &fields.to_string()[1..]
        );
        job.limit -= 1;
        if job.limit == 0 {
            return Ok(());
        }
    }
    changes.close().await;
    Ok(())
}

async fn follow_query(client: Client, mut job: Job) -> Result<(), Error> {
    let params: Vec<_> = job
        .params
        .iter()
        .flatten()
        .map(|param| param as _)
        .collect();
    let mut query = client.live::<Box<RawValue>>(&job.query, &params).await?;
    let mut stop = end_of_input();
    while let Some(diff) = tokio::select! { diff = query.next() => diff, _ = &mut stop => None } {
        let eddy::Diff {
            seq,
            added,
            removed,
            ..
        } = diff?;
        let [added, removed, rows] =
            [added, removed, query.rows().cloned().collect()].map(|rows| to_string(&rows).unwrap());
        println!(r#"{{"seq":{seq},"added":{added},"removed":{removed},"rows":{rows}}}"#);
        job.limit -= 1;
        if job.limit == 0 {
            return Ok(());
        }
    }
    query.close().await;
    Ok(())
}
