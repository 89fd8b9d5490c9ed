//! The guide for the sidebar of Neo4j Browser, which loads it only over HTTP from `localhost`.

use crate::store::SavedQuery;
use crate::study::Options;
use anyhow::{Result, anyhow};
use itertools::Itertools;
use regex::{Captures, Regex};
use serde_json::Value;
use std::time::Duration;
use tiny_http::{Header, Response};

/// Browser keeps the guide once it has loaded it.
const IDLE: Duration = Duration::from_secs(1800);

/// The saved queries, as they suit one study.
pub struct Guide {
    pub study: String,
    pub slides: Vec<Slide>,
    pub omissions: Vec<Omission>,
    /// Nodes that an earlier version made have only their names.
    pub has_captions: bool,
}

/// A query with parameters for which it has rows.
pub struct Slide {
    pub query: &'static SavedQuery,
    pub parameters: Options,
    /// Those that the reader can type over.
    pub examples: Vec<&'static str>,
}

/// A query that has no rows on the study.
pub struct Omission {
    pub name: &'static str,
    pub reason: String,
}

/// Browser also deletes whatever looks like a handler, such as ` one=1`, even from text.
fn escape(text: &str) -> String {
    quick_xml::escape::escape(text).replace('=', "&#61;")
}

/// What stands between the quotes of a Cypher string.
fn unquoted(value: &Value) -> String {
    let literal = value.to_string();
    escape(&literal[1..literal.len() - 1])
}

impl Slide {
    /// Browser copies what is typed in a `value-for` box into each `value-key` of the same name.
    fn html(&self) -> String {
        let field = |name: &&str| {
            let value = unquoted(&self.parameters[*name]);
            format!(
                r#"<p><label>{name} <input value-for="{name}" value="{value}" size="28" style="color: #000"></label></p>"#
            )
        };
        let statement = self.query.fill(escape, |name| match &self.parameters[name] {
            value if self.examples.contains(&name) => {
                format!(r#""<span value-key="{name}">{}</span>""#, unquoted(value))
            }
            value => escape(&value.to_string()),
        });
        format!(
            r#"<slide><h3>{}</h3><p>{}</p>{}<pre class="pre-scrollable code runnable">{statement}</pre></slide>"#,
            self.query.name,
            escape(self.query.purpose()),
            self.examples.iter().map(field).join("")
        )
    }
}

impl Guide {
    pub fn html(&self) -> String {
        let placeholder = Regex::new(r"\{\{([A-Z]+)\}\}").expect("a valid pattern");
        let content = |found: &Captures| match &found[1] {
            "STUDY" => escape(&Value::from(self.study.as_str()).to_string()),
            "STYLE" => escape(&self.style()),
            _ => self.slides.iter().map(Slide::html).chain([self.last_slide()]).join("\n"),
        };
        let html = placeholder.replace_all(include_str!("../../cypher/browser/guide.html"), content);
        // The sidebar gives a slide no margin.
        html.replace("<slide>", r#"<slide><div style="padding: 0 18px">"#).replace("</slide>", "</div></slide>")
    }

    fn style(&self) -> String {
        let style = include_str!("../../cypher/browser/style.grass").replace('\n', " ");
        if self.has_captions { style } else { style.replace("{caption}", "{name}") }
    }

    fn last_slide(&self) -> String {
        let alike = self.omissions.iter().into_group_map_by(|omission| &omission.reason);
        let item = |reason: &String| {
            let names = alike[reason].iter().map(|omission| omission.name).join(", ");
            format!("<p><b>{names}:</b> {}</p>", escape(reason))
        };
        format!(
            "<slide><h3>Other questions</h3><p><code>omilink query NAME KEY&#61;VALUE --show</code> prints any saved query \
             to paste here. These have no rows on this study:</p>{}</slide>",
            self.omissions.iter().map(|omission| &omission.reason).unique().map(item).join("")
        )
    }
}

pub struct GuideServer {
    http: tiny_http::Server,
}

impl GuideServer {
    pub fn bind() -> Result<Self> {
        let http =
            tiny_http::Server::http("127.0.0.1:0").map_err(|error| anyhow!("cannot serve the guide: {error}"))?;
        Ok(Self { http })
    }

    /// Serves until it has been idle for half an hour. `announce` gets the guide's address, which
    /// cannot be guessed: the guide names a study and some of its features.
    pub fn serve(self, guide: &str, announce: impl FnOnce(&str) -> Result<()>) -> Result<()> {
        let path = format!("/{}/guide.html", hex::encode(rand::random::<[u8; 12]>()));
        let port = self.http.server_addr().to_ip().map_or(0, |address| address.port());
        announce(&format!("http://localhost:{port}{path}"))?;
        while let Some(request) = self.http.recv_timeout(IDLE)? {
            let response = if request.url() == path {
                Response::from_string(guide)
            } else {
                Response::from_string("").with_status_code(404)
            };
            let allow =
                |what: &str| Header::from_bytes(format!("Access-Control-Allow-{what}"), "*").expect("a valid header");
            let _ = request.respond(response.with_header(allow("Origin")).with_header(allow("Headers")));
        }
        Ok(())
    }
}
