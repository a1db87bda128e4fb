//! A read-only SQLite tool with a rate limit. ../cpp has the same plugin in C++.
#![forbid(unsafe_code)]

use belay::{Call, Decision, FilePath, Instance, Risk, Tool, ToolResult, Verdict, json};
use rusqlite::hooks::{AuthAction, AuthContext, Authorization};
use rusqlite::types::ValueRef;
use rusqlite::{Connection, OpenFlags};
use schemars::JsonSchema;
use serde::Deserialize;
use std::sync::atomic::Ordering;
use std::time::{SystemTime, UNIX_EPOCH};

#[derive(Deserialize, JsonSchema)]
struct Config {
    /// The SQLite file.
    database: FilePath,
    /// Queries in any 60 seconds of a session.
    #[serde(default = "number::<30>")]
    #[schemars(range(min = 1))]
    max_per_minute: usize,
}

#[derive(Deserialize, JsonSchema)]
struct Query {
    /// One SELECT statement.
    sql: String,
    #[serde(default = "number::<50>")]
    #[schemars(range(min = 1, max = 10000))]
    max_rows: usize,
}

fn number<const N: usize>() -> usize {
    N
}

/// Opening the file read-only is not enough: ATTACH and VACUUM INTO reach other files.
fn only_reading(context: AuthContext) -> Authorization {
    use AuthAction::{Function, Read, Recursive, Select};
    match context.action {
        Select | Read { .. } | Function { .. } | Recursive => Authorization::Allow,
        _ => Authorization::Deny,
    }
}

fn cell_text(cell: ValueRef) -> String {
    match cell {
        ValueRef::Null => "NULL".into(),
        ValueRef::Integer(number) => number.to_string(),
        ValueRef::Real(number) => format!("{number:?}"),
        ValueRef::Text(bytes) | ValueRef::Blob(bytes) => String::from_utf8_lossy(bytes).into(),
    }
}

fn run_query(file: &FilePath, query: &Query, call: &Call) -> rusqlite::Result<String> {
    let database = Connection::open_with_flags(file, OpenFlags::SQLITE_OPEN_READ_ONLY)?;
    database.authorizer(Some(only_reading));
    let cancelled = call.cancel_flag();
    database.progress_handler(1000, Some(move || cancelled.load(Ordering::Relaxed)));

    let mut statement = database.prepare(&query.sql)?;
    let columns = statement.column_count();
    let mut lines = vec![statement.column_names().join("\t")];
    let mut rows = statement.query([])?;
    while let Some(row) = rows.next()? {
        if lines.len() > query.max_rows {
            lines.push("[more rows]".into());
            break;
        }
        let cells = (0..columns).map(|column| cell_text(row.get_ref_unwrap(column)));
        lines.push(cells.collect::<Vec<_>>().join("\t"));
    }
    Ok(lines.join("\n"))
}

fn limit_rate(call: &Call, max_per_minute: usize) -> belay::Result<Verdict> {
    if !call.is_own_tool("sql_query") {
        return Ok(Verdict::default());
    }
    let now = SystemTime::now().duration_since(UNIX_EPOCH)?.as_secs();
    let mut recent: Vec<u64> = call.state("recent")?;
    recent.retain(|&time| time + 60 > now);
    if recent.len() >= max_per_minute {
        let reason = "too many queries in one minute";
        return Ok(Verdict::new(Decision::Deny, reason));
    }
    recent.push(now);
    Ok(Verdict {
        state_if_run: Some(json!({"recent": recent})),
        ..Verdict::default()
    })
}

fn setup(plugin: &mut Instance, config: Config) -> belay::Result<()> {
    let tool = Tool::new("sql_query", "Query the database.").risk(Risk::Read);
    plugin.add_tool(tool, move |query: Query, call| {
        Ok(match run_query(&config.database, &query, call) {
            Ok(rows) => rows.into(),
            Err(error) => ToolResult::error(error.to_string()),
        })
    });
    plugin.on_pre_tool_use(move |_event, call| limit_rate(call, config.max_per_minute));
    Ok(())
}

belay::plugin!(setup);
