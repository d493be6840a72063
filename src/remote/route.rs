//! The way to a host: through which proxy, and trusting which certificates. The environment says, as it does for curl.

use ipnet::IpNet;
use rustc_hash::FxHashMap;
use std::env;
use std::io::ErrorKind;
use std::net::IpAddr;
use std::path::Path;
use std::sync::{LazyLock, Mutex, PoisonError};
use std::time::Duration;
use ureq::http::Uri;
use ureq::tls::{Certificate, RootCerts, TlsConfig};
use ureq::{Agent, Proxy, ProxyProtocol};

pub const USER_AGENT: &str = concat!("offprint/", env!("CARGO_PKG_VERSION"));
const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
const CERTIFICATE_VARIABLES: [&str; 3] = ["CURL_CA_BUNDLE", "SSL_CERT_FILE", "SSL_CERT_DIR"];

/// Keeps a route for each origin, so that its connections are used again.
#[derive(Default)]
pub struct Routes(Mutex<FxHashMap<String, Route>>);

#[derive(Clone)]
pub struct Route {
    /// It follows no redirect, and takes no status for an error.
    pub agent: Agent,
    /// For messages, and so without its password.
    proxy: Option<String>,
}

impl Routes {
    /// The error continues a sentence about the host.
    pub fn to(&self, url: &str) -> Result<Route, String> {
        let address: Uri = url.parse().map_err(|error| format!("has no valid address: {error}"))?;
        let mut known = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(route) = known.get(&origin(&address)) {
            return Ok(route.clone());
        }
        let route = Route::new(&address).map_err(|cause| format!("was not asked, since {cause}"))?;
        known.insert(origin(&address), route.clone());
        Ok(route)
    }
}

/// The scheme, host and port.
pub fn origin(address: &Uri) -> String {
    let scheme = address.scheme_str().unwrap_or_default();
    let port = address.port_u16().unwrap_or(if scheme == "https" { 443 } else { 80 });
    format!("{scheme}://{}:{port}", address.host().unwrap_or_default()).to_ascii_lowercase()
}

impl Route {
    fn new(address: &Uri) -> Result<Self, String> {
        let mut config = Agent::config_builder()
            .http_status_as_error(false)
            .max_redirects(0)
            .user_agent(USER_AGENT)
            .timeout_connect(Some(CONNECT_TIMEOUT))
            .max_idle_connections_per_host(8)
            .proxy(None);
        let mut needs_tls = address.scheme_str() == Some("https");
        let mut description = None;
        if let Some(setting) = proxy_setting(address, |name| env::var(name).ok()) {
            let proxy = setting.parse()?;
            needs_tls |= proxy.protocol() == ProxyProtocol::Https;
            description = Some(format!("the proxy {}:{} of {}", proxy.host(), proxy.port(), setting.variable));
            config = config.proxy(Some(proxy));
        }
        if needs_tls {
            static TRUSTED: LazyLock<Result<RootCerts, String>> = LazyLock::new(trusted_certificates);
            config = config.tls_config(TlsConfig::builder().root_certs(TRUSTED.clone()?).build());
        }
        Ok(Self { agent: config.build().into(), proxy: description })
    }

    /// Continues a sentence about the host.
    pub fn explain(&self, error: &ureq::Error) -> String {
        let through = self.proxy.as_ref().map_or_else(String::new, |proxy| format!(" through {proxy}"));
        if is_distrust(error) {
            format!(
                "could not be reached securely{through}: {error}. If your institution signs certificates itself, \
                 name the file of its authority in SSL_CERT_FILE"
            )
        } else {
            format!("could not be reached{through}, or broke off: {error}")
        }
    }
}

/// Whether the handshake failed, which trying again will not mend.
pub fn is_distrust(error: &ureq::Error) -> bool {
    match error {
        ureq::Error::Io(cause) => cause.kind() == ErrorKind::InvalidData,
        other => matches!(other, ureq::Error::Tls(_) | ureq::Error::Rustls(_)),
    }
}

#[derive(Debug)]
struct ProxySetting {
    variable: String,
    value: String,
}

impl ProxySetting {
    fn parse(&self) -> Result<Proxy, String> {
        let unusable = |_| format!("{} is not the address of an http, https, socks4 or socks5 proxy", self.variable);
        let proxy = Proxy::new(&self.value).map_err(unusable)?;
        if proxy.protocol() == ProxyProtocol::Http && proxy.uri().port().is_none() {
            let authority = proxy.uri().authority().map_or("", |authority| authority.as_str());
            // curl's default port.
            return Proxy::new(&format!("http://{authority}:1080")).map_err(unusable);
        }
        Ok(proxy)
    }
}

/// A scheme's own variable comes before `all_proxy`, and lower case before upper. An empty one counts as unset.
fn proxy_setting(address: &Uri, environment: impl Fn(&str) -> Option<String>) -> Option<ProxySetting> {
    let setting = |name: &str| {
        for variable in [name.to_owned(), name.to_ascii_uppercase()] {
            if let Some(value) = environment(&variable).filter(|value| !value.trim().is_empty()) {
                return Some(ProxySetting { variable, value: value.trim().to_owned() });
            }
        }
        None
    };
    if setting("no_proxy").is_some_and(|exempt| is_exempt(address.host().unwrap_or_default(), &exempt.value)) {
        return None;
    }
    setting(&format!("{}_proxy", address.scheme_str()?)).or_else(|| setting("all_proxy"))
}

/// A name covers the hosts below it, and a network its addresses.
fn is_exempt(host: &str, no_proxy: &str) -> bool {
    let host = host.trim_matches(['[', ']', '.']).to_ascii_lowercase();
    let address = host.parse::<IpAddr>().ok();
    let covers = |entry: &str| match address {
        Some(address) => entry.parse() == Ok(address) || entry.parse().is_ok_and(|net: IpNet| net.contains(&address)),
        None => host == entry || host.ends_with(&format!(".{entry}")),
    };
    let mut entries =
        no_proxy.split([',', ' ']).map(|entry| entry.trim_start_matches('*').trim_matches(['[', ']', '.']));
    no_proxy == "*" || entries.any(|entry| !entry.is_empty() && covers(&entry.to_ascii_lowercase()))
}

/// Those that the variables name, else the system's, else Mozilla's, which are built in.
fn trusted_certificates() -> Result<RootCerts, String> {
    let mut trusted = Vec::new();
    for variable in CERTIFICATE_VARIABLES {
        let Some(value) = env::var_os(variable).filter(|value| !value.is_empty()) else { continue };
        if variable == "SSL_CERT_DIR" {
            for folder in env::split_paths(&value) {
                trusted.extend(rustls_native_certs::load_certs_from_paths(None, Some(&folder)).certs);
            }
            continue;
        }
        let found = rustls_native_certs::load_certs_from_paths(Some(Path::new(&value)), None);
        if found.certs.is_empty() {
            let cause = found.errors.first().map_or_else(String::new, |error| format!(" ({error})"));
            return Err(format!("{variable} names {}, which gives no certificate in PEM{cause}", value.display()));
        }
        trusted.extend(found.certs);
    }
    if trusted.is_empty() {
        trusted = rustls_native_certs::load_native_certs().certs;
    }
    if trusted.is_empty() {
        return Ok(RootCerts::WebPki);
    }
    let certificates: Vec<_> = trusted.iter().map(|bytes| Certificate::from_der(bytes).to_owned()).collect();
    Ok(RootCerts::new_with_certs(&certificates))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn chosen(url: &str, variables: &str) -> Option<String> {
        let environment = |name: &str| {
            variables.split(';').find_map(|setting| Some(setting.strip_prefix(name)?.strip_prefix('=')?.to_owned()))
        };
        proxy_setting(&url.parse().unwrap(), environment).map(|setting| setting.variable)
    }

    #[test]
    fn each_scheme_has_its_own_variable() {
        for (url, variables, variable) in [
            ("http://example.org/", "HTTPS_PROXY=p", None),
            ("https://example.org/", "http_proxy=p", None),
            ("https://example.org/", "ALL_PROXY=p;HTTPS_PROXY=p", Some("HTTPS_PROXY")),
            ("https://example.org/", "https_proxy=p;HTTPS_PROXY=p", Some("https_proxy")),
            ("http://example.org/", "http_proxy=;ALL_PROXY=p", Some("ALL_PROXY")),
            ("http://example.org/", "all_proxy=p;NO_PROXY=example.org", None),
        ] {
            assert_eq!(chosen(url, variables).as_deref(), variable, "{url} with {variables}");
        }
    }

    #[test]
    fn no_proxy_covers_subdomains_and_networks() {
        for (host, list, is_covered) in [
            ("api.example.org", "localhost, Example.org", true),
            ("example.org", ".example.org", true),
            ("badexample.org", "example.org", false),
            ("example.org", "api.example.org,", false),
            ("192.0.2.7", "192.0.2.0/24", true),
            ("192.0.2.7", "2.7", false),
            ("[::1]", "::1", true),
            ("192.0.2.7", "*", true),
        ] {
            assert_eq!(is_exempt(host, list), is_covered, "{host} in {list}");
        }
    }

    #[test]
    fn a_proxy_without_a_port_has_curls_and_a_refusal_shows_no_password() {
        let setting = |value: &str| ProxySetting { variable: "ALL_PROXY".into(), value: value.into() }.parse();
        let proxy = setting("user:secret@proxy.example.org").unwrap();
        assert_eq!((proxy.port(), proxy.password()), (1080, Some("secret")));
        assert!(!setting("ftp://user:secret@proxy.example.org").unwrap_err().contains("secret"));
    }
}
