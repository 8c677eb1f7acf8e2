//! Counts the pending orders in the database at `$DATABASE_URL`, as they change.

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let client = eddy::Client::connect(&std::env::var("DATABASE_URL")?, eddy::NoTls).await?;

    #[derive(Clone, serde::Deserialize)]
    struct Order {
        id: i32,
    }
    let query = "SELECT id FROM orders WHERE status = $1";
    let mut pending = client.live::<Order>(query, &[&"pending"]).await?;
    while let Some(diff) = pending.next().await {
        let new: Vec<_> = diff?.added.iter().map(|order| order.id).collect();
        println!("{} pending, new: {new:?}", pending.rows().count());
    }
    Ok(())
}
