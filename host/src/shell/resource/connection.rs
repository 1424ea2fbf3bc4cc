//! Connection strings. Only the host, the port and the name of the database are kept.

use std::net::IpAddr;

use super::Location;
use crate::shell::value::{HOLE, UNKNOWN, among, is_blank, is_known};

/// The ports that the common servers have unless they are told otherwise.
const USUAL_PORTS: &str = "5432 3306 6379 27017 1433 9092 80 443";

#[derive(Clone, Debug, Default)]
pub(crate) struct Connection {
    pub scheme: String,
    pub host: Option<String>,
    pub port: Option<String>,
    pub database: Option<String>,
}

impl Connection {
    /// Reads a URL, a string such as `host=a dbname=b` or `Server=a;Database=b`, or the bare name of a database.
    pub fn parse(text: &str) -> Self {
        let mut connection = Self::default();
        if let Some((scheme, rest)) = text.split_once("://") {
            connection.scheme = scheme.trim_start_matches("jdbc:").into();
            let (address, settings) = without_login(rest);
            let (authority, database) = address.split_once('/').unwrap_or((address, ""));
            connection.set_address(authority);
            connection.database = Some(database.to_owned()).filter(|name| !name.is_empty());
            connection.add_settings(settings);
        } else if text.contains('=') {
            connection.add_settings(text);
        } else if !is_known(text) && is_blank(text) {
            // It may be a whole URL.
            connection.host = Some(text.into());
        } else if !text.is_empty() {
            connection.database = Some(text.into());
        }
        connection
    }

    /// Takes `HOST` or `HOST:PORT`. Of a list of servers, one that is not local counts.
    pub fn set_address(&mut self, address: &str) {
        let split = |address: &'_ str| match address.rsplit_once(':') {
            Some((host, port)) if !host.contains(':') || host.ends_with(']') => {
                (host.to_owned(), Some(port.to_owned()))
            }
            _ => (address.to_owned(), None),
        };
        let addresses: Vec<_> = address.split(',').filter(|part| part.parse::<u16>().is_err()).map(split).collect();
        if let Some((host, port)) = addresses.iter().find(|(host, _)| !is_local_host(host)).or(addresses.first()) {
            self.host = Some(host.clone()).filter(|host| !host.is_empty()).or(self.host.take());
            // What follows the colon is a password if the `@` is missing.
            self.port = port.clone().filter(|port| port.parse::<u16>().is_ok()).or(self.port.take());
        }
    }

    fn add_settings(&mut self, settings: &str) {
        for (name, value) in settings.split([' ', ';', '&']).filter_map(|pair| pair.split_once('=')) {
            let value = value.trim_matches(['\'', '"']);
            match name.to_ascii_lowercase().as_str() {
                "host" | "hostaddr" | "server" | "source" => self.set_address(value.trim_start_matches("tcp:")),
                "service" => _ = self.host.get_or_insert_with(|| value.into()),
                "port" => self.port = Some(value.into()),
                "dbname" | "database" | "databasename" | "catalog" => self.database = Some(value.into()),
                _ => {}
            }
        }
        if self.host.is_none() && settings.split(' ').any(|word| word.starts_with(HOLE)) {
            self.host = Some(UNKNOWN.into());
        }
    }

    /// Takes from `other` what this one leaves open.
    pub fn or(self, other: Self) -> Self {
        Self {
            scheme: if self.scheme.is_empty() { other.scheme } else { self.scheme },
            host: self.host.or(other.host),
            port: self.port.or(other.port),
            database: self.database.or(other.database),
        }
    }

    /// Its port and database on `server`.
    pub fn at(&self, mut server: Location) -> Location {
        if let Some(port) = self.port.as_ref().filter(|port| !among(port, USUAL_PORTS)) {
            let host = server.parts.pop().unwrap_or_else(|| "localhost".into());
            server.parts.push(format!("{host}:{port}"));
        }
        server.database(self.database.as_deref().unwrap_or_default())
    }
}

/// The address and the settings of a URL after its scheme. A password may hold any character, before the host or in a
/// setting, so an `@` is taken to be in a setting only if a whole address and a `name=` stand before it.
fn without_login(url: &str) -> (&str, &str) {
    let is_address = |text: &str| {
        let authority = text.split('/').next().unwrap_or_default();
        let port = authority.rsplit_once(':').map(|(_, port)| port);
        authority.contains('@') || port.is_none_or(|port| port.parse::<u16>().is_ok())
    };
    match url.split_once(['?', ';']) {
        Some((start, settings)) if is_address(start) && settings.split('@').next().is_some_and(|s| s.contains('=')) => {
            (start.rsplit('@').next().unwrap_or_default(), settings)
        }
        _ => {
            let address = url.rsplit('@').next().unwrap_or_default();
            address.split_once(['?', ';']).unwrap_or((address, ""))
        }
    }
}

/// Whether a name leads to the machine that looks it up.
pub(crate) fn is_local_host(host: &str) -> bool {
    let name = host.trim_matches(['[', ']']).to_ascii_lowercase();
    let is_reserved =
        [".localhost", ".test", ".docker.internal", ".localstack.cloud"].iter().any(|end| name.ends_with(end));
    name.is_empty()
        || name.starts_with('/')
        || name.starts_with("%2f")
        || among(&name, "localhost (local) .")
        || is_reserved
        || name.parse::<IpAddr>().is_ok_and(|address| address.is_loopback() || address.is_unspecified())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_part_of_a_password_is_taken_for_the_host_or_the_database() {
        for text in [
            "postgres://u:p@h/d",
            "postgres://u:p@p@h:5432/d?a=b",
            "postgres://u:p/p?p=p@h/d",
            "postgres://u:1/p;p@h/d?password=p",
            "postgres://h/d?password=p@p/p",
            "postgres://u:p@h?password=p@p&dbname=d",
            "jdbc:sqlserver://h:1433;password=p@p;databaseName=d",
            "Server=tcp:h,1433;Password=p;Initial Catalog=d",
            "password=p host=h dbname='d'",
        ] {
            let Connection { host, database, .. } = Connection::parse(text);
            assert_eq!((host.as_deref(), database.as_deref()), (Some("h"), Some("d")), "{text}");
        }
    }
}
