//! Prints the changes to a table of orders in the database at `$DATABASE_URL`.

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let client = eddy::Client::connect(&std::env::var("DATABASE_URL")?, eddy::NoTls).await?;

    let mut changes = client.subscribe_changes("orders").await?;
    while let Some(event) = changes.next().await {
        let event = event?;
        println!("{:?} {:?}", event.op, event.new);
    }
    Ok(())
}
