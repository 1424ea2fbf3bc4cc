use hookrein_sdk::names::words;

#[test]
fn a_name_is_split_in_any_case() {
    assert_eq!(words("deleteDBInstance"), ["delete", "db", "instance"]);
    assert_eq!(words("files.WRITE_FILE"), ["files", "write", "file"]);
}
