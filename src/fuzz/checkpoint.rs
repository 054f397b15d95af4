//! Checkpoints. No fuzzer could guess a checksum, so a JSON object is given a true first line.

use super::support::call_lua;
use crate::job::record::header;

pub fn resume(bytes: &[u8]) {
    let body = String::from_utf8_lossy(bytes);
    let header = if body.starts_with('{') { header(body.trim()) + "\n" } else { String::new() };
    let file = tempfile::NamedTempFile::new().unwrap().into_temp_path();
    let path = file.as_os_str().as_encoded_bytes();
    call_lua(include_str!("checkpoint.lua"), &[path, (header + &body).as_bytes()]);
}
