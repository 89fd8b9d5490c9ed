//! The guide and style for Neo4j Browser, which loads them only over HTTP from `localhost`.

use crate::store::{Examples, saved_queries};
use anyhow::{Result, anyhow};
use itertools::Itertools;
use quick_xml::escape::escape;
use std::time::Duration;
use tiny_http::{Header, Response};

const STYLE: &str = include_str!("../../cypher/browser/style.grass");
/// Browser keeps the guide once it has loaded it.
const IDLE: Duration = Duration::from_secs(1800);

/// The guide, with parameters that suit one study. `{{STYLE}}` is left for [`GuideServer::serve`].
pub fn render(examples: &Examples) -> String {
    let slides = saved_queries().map(|query| {
        let parameters = query.browser_parameters(&examples.values);
        format!(
            "<slide class=\"row-fluid\"><div class=\"col-sm-3\"><h3>{}</h3><p class=\"lead\">{}</p></div><div class=\"col-sm-9\">\
             <pre class=\"pre-scrollable code runnable\">{}</pre><pre class=\"pre-scrollable code runnable\">{}</pre></div></slide>",
            query.name,
            escape(query.purpose()),
            escape(parameters),
            escape(query.statement())
        )
    });
    let study = examples.values.get("study").cloned().unwrap_or_default();
    // The user's text goes in last, so that nothing in it is taken for a placeholder.
    let pieces = include_str!("../../cypher/browser/guide.html")
        .split("{{STUDY}}")
        .map(|piece| piece.split("{{QUERIES}}").collect_vec())
        .collect_vec();
    let slides = slides.collect::<String>();
    pieces.iter().map(|piece| piece.join(&slides)).join(&escape(study.to_string()))
}

pub struct GuideServer(tiny_http::Server);

impl GuideServer {
    pub fn bind() -> Result<Self> {
        tiny_http::Server::http("127.0.0.1:0").map(Self).map_err(|error| anyhow!("cannot serve the guide: {error}"))
    }

    fn url(&self, path: &str) -> String {
        format!("http://localhost:{}/{path}", self.0.server_addr().to_ip().map_or(0, |address| address.port()))
    }

    /// Serves until it has been idle for half an hour. `announce` gets the guide's address, which
    /// cannot be guessed: the guide names a study and some of its features.
    pub fn serve(self, guide: &str, announce: impl FnOnce(&str) -> Result<()>) -> Result<()> {
        let path = format!("{}/guide.html", hex::encode(rand::random::<[u8; 12]>()));
        let guide = guide.replacen("{{STYLE}}", &self.url("style.grass"), 1);
        announce(&self.url(&path))?;
        while let Some(request) = self.0.recv_timeout(IDLE)? {
            let response = match request.url().trim_start_matches('/') {
                "style.grass" => Response::from_string(STYLE),
                asked if asked == path => Response::from_string(&guide),
                _ => Response::from_string("").with_status_code(404),
            };
            let allow =
                |what: &str| Header::from_bytes(format!("Access-Control-Allow-{what}"), "*").expect("a valid header");
            let _ = request.respond(response.with_header(allow("Origin")).with_header(allow("Headers")));
        }
        Ok(())
    }
}
