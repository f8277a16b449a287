//! `cargo run -p notes [PORT]`

use std::env;
use std::error::Error;

use actix_web::HttpServer;
use notes::tags::Toggles;
use notes::{Service, app};

#[actix_web::main]
async fn main() -> Result<(), Box<dyn Error>> {
    let port = env::args().nth(1).map_or(Ok(8080), |port| port.parse())?;
    let service = Service::new(Toggles { max_length: 280, ..Toggles::default() })?;
    let server = HttpServer::new(move || app(service.clone())).bind(("127.0.0.1", port))?;
    println!("listening on http://{}", server.addrs()[0]);
    Ok(server.run().await?)
}
