//! Fetches the server once: the makers' tarball or, where that is out of reach, the same jars through Maven.

use crate::files::{self, Notify};
use anyhow::{Context, Result, ensure};
use std::path::{Path, PathBuf};
use std::process::Command;

pub const VERSION: &str = "5.26.30";
/// The last Browser that was published as a jar. The tarball's is newer, and takes no guide or style.
const BROWSER: &str = "org.neo4j.client:neo4j-browser:5.24.0";
const BROWSER_JAR: &str = "neo4j-browser-5.24.0.jar";
const BROWSER_SHA256: &str = "064b3291c4236002c9ea04c89592ebebc80fe1f790eda36642599c9a1ee80bb8";

pub struct Distribution {
    folder: PathBuf,
}

impl Distribution {
    pub fn obtain(notify: Notify) -> Result<Self> {
        let cache = files::cache()?;
        let distribution = Self { folder: cache.join(format!("neo4j-{VERSION}")) };
        if distribution.has_tested_browser() {
            return Ok(distribution);
        }
        let _lock = files::lock(&cache, false, notify)?;
        // What an interrupted attempt left is of no use.
        let scratch = cache.join("unfinished");
        let _ = std::fs::remove_dir_all(&scratch);
        files::create_folder(&scratch)?;
        let source = std::env::var("OMILINK_NEO4J_SOURCE").ok().filter(|source| !source.is_empty());
        if !distribution.folder.exists() {
            notify(&format!("Fetching Neo4j {VERSION} (once; about 150 MB)"));
            std::fs::rename(fetch_server(source.as_deref(), &scratch, notify)?, &distribution.folder)?;
        }
        // The database works without it, so the next start tries again.
        if !distribution.has_tested_browser()
            && let Err(error) = fetch_browser(source.as_deref(), &scratch, &distribution.browser_jar())
        {
            notify(&format!("The Browser that shows omilink's guide is missing: {error:#}"));
        }
        std::fs::remove_dir_all(scratch)?;
        Ok(distribution)
    }

    fn browser_jar(&self) -> PathBuf {
        self.folder.join("lib").join(BROWSER_JAR)
    }

    pub fn has_tested_browser(&self) -> bool {
        self.browser_jar().exists()
    }

    pub fn class_path(&self) -> PathBuf {
        self.folder.join("lib/*")
    }

    /// Whether there is a Browser to serve. The server looks in `web` of its home, then among its jars.
    pub fn offer_browser(&self, home: &Path) -> Result<bool> {
        let has_browser = |part: &str| {
            let mut entries = std::fs::read_dir(self.folder.join(part)).into_iter().flatten().flatten();
            entries.any(|entry| entry.file_name().to_string_lossy().starts_with("neo4j-browser"))
        };
        let _ = std::fs::remove_file(home.join("web"));
        if has_browser("web") && !self.has_tested_browser() {
            std::os::unix::fs::symlink(self.folder.join("web"), home.join("web"))?;
        }
        Ok(has_browser("web") || has_browser("lib"))
    }
}

fn fetch_server(source: Option<&str>, scratch: &Path, notify: Notify) -> Result<PathBuf> {
    match source {
        Some("maven") => from_maven(scratch),
        Some(url) => from_tarball(url, scratch),
        None => from_tarball(&format!("https://dist.neo4j.org/neo4j-community-{VERSION}-unix.tar.gz"), scratch)
            .or_else(|error| {
                notify(&format!("{error:#}. Trying Maven"));
                from_maven(scratch)
            }),
    }
}

/// Whoever keeps a copy of the tarball may reach nothing else, so the jar is looked for beside it.
fn fetch_browser(source: Option<&str>, scratch: &Path, to: &Path) -> Result<()> {
    if let Some(tarball) = source.filter(|source| *source != "maven") {
        return files::download_checked(url::Url::parse(tarball)?.join(BROWSER_JAR)?.as_str(), BROWSER_SHA256, to);
    }
    maven(["dependency:copy", &format!("-Dartifact={BROWSER}")], scratch)?;
    let jar = scratch.join("maven/lib").join(BROWSER_JAR);
    ensure!(files::has_checksum(&jar, BROWSER_SHA256), "{BROWSER_JAR} does not have the expected checksum");
    Ok(std::fs::rename(jar, to)?)
}

fn from_tarball(url: &str, scratch: &Path) -> Result<PathBuf> {
    let checksum = scratch.join("sha256");
    let archive = scratch.join("neo4j.tar.gz");
    files::download(&format!("{url}.sha256"), &checksum)?;
    let published = std::fs::read_to_string(checksum)?;
    let sha256 = published.split_whitespace().next().unwrap_or("");
    files::download_checked(url, sha256, &archive)?;
    tar::Archive::new(flate2::read::GzDecoder::new(std::fs::File::open(archive)?))
        .unpack(scratch)
        .with_context(|| format!("cannot unpack {url}"))?;
    let unpacked = scratch.join(format!("neo4j-community-{VERSION}"));
    ensure!(unpacked.join("lib").is_dir(), "{url} does not hold Neo4j Community {VERSION}");
    Ok(unpacked)
}

fn from_maven(scratch: &Path) -> Result<PathBuf> {
    let dependency = format!(
        "<dependency><groupId>org.neo4j</groupId><artifactId>neo4j</artifactId><version>{VERSION}</version></dependency>"
    );
    let project = "<modelVersion>4.0.0</modelVersion><groupId>omilink</groupId><artifactId>server</artifactId><version>1</version>";
    std::fs::write(
        scratch.join("pom.xml"),
        format!("<project>{project}<dependencies>{dependency}</dependencies></project>"),
    )?;
    maven(["dependency:copy-dependencies", "-DincludeScope=runtime"], scratch)?;
    Ok(scratch.join("maven"))
}

/// Leaves jars in `maven/lib` of `scratch`.
fn maven(goal: [&str; 2], scratch: &Path) -> Result<()> {
    let mut command = Command::new(files::tool("mvn"));
    // Maven finds its Java on PATH.
    let path = std::env::var_os("PATH").unwrap_or_default();
    let folders = std::env::split_paths(&path).chain([env!("OMILINK_TOOLCHAIN_BIN").into(), "/usr/bin".into()]);
    command.env("PATH", std::env::join_paths(folders)?).current_dir(scratch);
    command.args(["--quiet", "--batch-mode", "--strict-checksums", "-DoutputDirectory=maven/lib"]).args(goal);
    let output =
        command.output().context("cannot run Maven (mvn). Run ./x build, or set NEO4J_URI to use another server")?;
    let said = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    ensure!(output.status.success(), "Maven cannot fetch Neo4j: {}", said.lines().next().unwrap_or(""));
    Ok(())
}
