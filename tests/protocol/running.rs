//! What an editor does with the answer to `prepareRun`.

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

use serde_json::{Value, json};

use super::execute;
use crate::client::Client;
use crate::support::Folder;
use crate::support::processes::await_end;

pub fn prepare_run(client: &mut Client, needle: &str) -> Value {
    let argument = json!({ "uri": client.uri, "position": client.range_of(needle)["start"] });
    let id = execute(client, "ll-analyzer.prepareRun", &argument);
    client.response(id)["result"].take()
}

pub fn strings(list: &Value) -> Vec<&str> {
    list.as_array().unwrap().iter().map(|it| it.as_str().unwrap()).collect()
}

#[test]
fn the_guard_kills_all_the_processes_of_its_run_and_no_others() {
    let mut client = Client::start();
    client.open(include_str!("../../editors/fixtures/family.ll"));
    let mut start = || {
        let run = prepare_run(&mut client, "@main");
        let command = || Command::new(run["program"].as_str().unwrap());
        let env = run["env"].as_object().unwrap().iter().map(|(name, value)| (name, value.as_str().unwrap()));
        let mut program = command().args(strings(&run["args"])).envs(env).stdout(Stdio::piped()).spawn().unwrap();
        let guard =
            command().args(strings(&run["guardArgs"])).arg(program.id().to_string()).stdin(Stdio::piped()).spawn();
        let lines = BufReader::new(program.stdout.take().unwrap()).lines().take(3);
        let family: Vec<u32> = lines.map(|line| line.unwrap()["process:".len()..].parse().unwrap()).collect();
        assert_eq!(family.len(), 3);
        (program, guard.unwrap(), family)
    };
    for (mut program, mut guard, family) in [start(), start()] {
        assert!(family.iter().all(|process| std::fs::exists(format!("/proc/{process}/cwd")).unwrap()));
        // Waiting closes its stdin.
        assert!(guard.wait().unwrap().success());
        await_end(&family);
        program.wait().unwrap();
    }
}

#[test]
fn messages_and_the_program_name_the_users_file_and_line() {
    let folder = Folder::with(&[]);
    let file = folder.path("my é.ll").display().to_string();
    let mut client = Client::start();
    client.uri = format!("file://{file}");
    let mut output_of = |text: &str| {
        client.open(text);
        let run = prepare_run(&mut client, "@main");
        let output = Command::new(run["program"].as_str().unwrap()).args(strings(&run["args"])).output().unwrap();
        String::from_utf8([output.stdout, output.stderr].concat()).unwrap()
    };

    let message = output_of(";--- a.txt\nwords\n;--- b.ll\ndefine i32 @main() {\n  ret i32 %gone\n}\n");
    assert!(message.contains(&format!(" {file}:5:11")), "{message}");
    let message = output_of("declare i32 @gone()\ndefine i32 @main() {\n  %a = call i32 @gone()\n  ret i32 %a\n}\n");
    assert!(message.contains(&format!("cannot run `{file}`")), "{message}");

    let prints_its_name = r#"
@format = constant [3 x i8] c"%s\00"
declare i32 @printf(ptr, ...)
declare void @warnx(ptr, ...)
define i32 @main(i32 %count, ptr %arguments) {
  %name = load ptr, ptr %arguments
  call i32 (ptr, ...) @printf(ptr @format, ptr %name)
  call void (ptr, ...) @warnx(ptr null)
  ret i32 0
}
"#;
    assert_eq!(output_of(prints_its_name), format!("{file}my é.ll: \n"));
}
