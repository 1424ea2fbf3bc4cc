//! Python, JavaScript and TypeScript files that a line starts.

use std::fs;

use super::{analyse_in, brief};
use crate::model::{Action, Environment, TargetKind, attribute};
use crate::shell::Analysis;
use crate::shell::state::Shell;

/// Analyses a line in a project with these files. The home is the project's parent.
pub fn in_project(files: &[(&str, &str)], line: &str) -> (Analysis, String) {
    let folder = tempfile::tempdir().unwrap();
    let home = folder.path().canonicalize().unwrap();
    let root = home.join("app");
    for (path, text) in files {
        fs::create_dir_all(root.join(path).parent().unwrap()).unwrap();
        fs::write(root.join(path), text).unwrap();
    }
    let (root, home) = (root.to_str().unwrap().to_owned(), home.to_str().unwrap().to_owned());
    let environment = Environment { root: root.clone(), home, live: true, ..Environment::default() };
    (analyse_in(Shell::new(&root, &environment), line), root)
}

/// What a line changes or sends, and any limit that it passes. A resource is its type, its name and its class.
pub fn harm(files: &[(&str, &str)], line: &str) -> String {
    let (analysis, root) = in_project(files, line);
    let matters = |effect: &&crate::model::Effect| {
        effect.action.changes_target()
            || effect.action == Action::Send
            || effect.attribute(attribute::CAUSE) == Some("limit")
    };
    let shown = analysis.effects.iter().filter(matters).map(|effect| match effect.target.kind {
        TargetKind::Resource => {
            let [kind, class] =
                [attribute::TYPE, attribute::CLASS].map(|name| effect.attribute(name).unwrap_or_default());
            format!("{} {kind} {} ({class})", effect.action, effect.target.written)
        }
        _ => brief(effect, &root).split(" <").next().unwrap().replace(root.trim_end_matches("/app"), "~"),
    });
    shown.collect::<Vec<_>>().join("; ")
}

const OTHERS: &[(&str, &str)] = &[
    (".env", "DATABASE_URL=postgres://u:p@db.prod.example.net/shop\n"),
    ("logs/a.log", "x"),
    ("logs/b.txt", "x"),
    (
        "helpers.py",
        "import shutil\ndef wipe(path='gone'): shutil.rmtree(path)\nif __name__ == '__main__': wipe('main')\n",
    ),
    ("pkg/__init__.py", ""),
    ("pkg/job.py", "from . import loud\n"),
    ("pkg/loud.py", "import os\nos.remove('loud')\n"),
    (
        "lib.js",
        "const fs = require('fs');\nexports.wipe = d => fs.rmSync(d, {recursive: true});\nif (require.main === module) exports.wipe('main');\n",
    ),
    (
        "typed.ts",
        "import {rm} from 'node:fs/promises';\nexport default async function wipe(d: string): Promise<void> { await rm(d); }\n",
    ),
];

/// Each row is `[ARGUMENTS |> ]CODE ==> HARM`, in which `⏎` is a line break.
#[track_caller]
fn check(interpreter: &str, file: &str, table: &str) {
    let mut wrong = String::new();
    for row in table.lines().map(str::trim).filter(|row| !row.is_empty()) {
        let (code, expected) = row.rsplit_once(" ==>").unwrap();
        let (arguments, code) = code.split_once(" |> ").unwrap_or(("", code));
        let got =
            harm(&[OTHERS, &[(file, &code.replace('⏎', "\n"))]].concat(), &format!("{interpreter} {file} {arguments}"));
        if got != expected.trim() {
            wrong += &format!("{row}\n    got: {got}\n");
        }
    }
    assert!(wrong.is_empty(), "\n{wrong}");
}

#[test]
fn python_is_followed_from_its_top_level() {
    check(
        "python3",
        "bin/x.py",
        r#"
        import os, shutil⏎def unused(): shutil.rmtree('a')⏎def main(d): shutil.rmtree(os.path.expanduser(d))⏎if __name__ == '__main__': main('~/d') ==> delete ~/d/**
        from pathlib import Path⏎import shutil⏎ROOT = Path(__file__).resolve().parent.parent⏎shutil.rmtree(ROOT / 'data', ignore_errors=True) ==> delete data/**
        import os⏎class Job:⏎  def __init__(self, d): self.d = d⏎  def run(self): os.remove(f'{self.d}/a')⏎  def other(self): os.remove('b')⏎Job('d').run() ==> delete d/a
        import os⏎for name in ['a', 'b']:⏎  if name == 'a': continue⏎  os.remove('d/%s.txt' % name) ==> delete d/b.txt
        import os⏎d = 'a' if os.path.exists('x') else 'b'⏎try:⏎  os.remove(d)⏎except OSError:⏎  raise⏎finally:⏎  os.remove('c') ==> delete a; delete b; delete c
        import subprocess as s⏎def sh(c): s.run(c, shell=True)⏎cmd = ['rm']⏎cmd += ['-r']⏎cmd.append('a')⏎s.run(cmd); sh('rm {}'.format('b')) ==> delete a/**; delete b
        import os, sys⏎sys.exit(0)⏎os.remove('a') ==>
        from helpers import wipe⏎wipe(); wipe(path='a') ==> delete gone/**; delete a/**
        import pkg.job ==> delete loud
        import asyncio, os⏎async def main(): os.remove('a')⏎asyncio.run(main()) ==> delete a
        import os, flask⏎app = flask.Flask('x')⏎@app.route('/')⏎def view(): os.remove('a')⏎app.add_url_rule('/b', view)⏎app.run() ==>
        import requests⏎requests.Session().delete('https://api.example.net/v1/users/7') ==> send https://api.example.net/v1/users/7; delete endpoint /v1/users/7 (unknown)
        "#,
    );
}

#[test]
fn the_arguments_choose_the_branch() {
    let parser = "import argparse, shutil⏎p = argparse.ArgumentParser()⏎p.add_argument('--out', default='o')⏎p.add_argument('--clean', action='store_true')⏎a = p.parse_args()⏎if a.clean: shutil.rmtree(a.out)";
    let commands = "import argparse, os⏎p = argparse.ArgumentParser()⏎s = p.add_subparsers()⏎s.add_parser('list').set_defaults(f=print)⏎s.add_parser('reset').set_defaults(f=lambda a: os.remove('a'))⏎a = p.parse_args()⏎a.f(a)";
    let plain = "import os, sys⏎if len(sys.argv) > 1 and sys.argv[1] == 'reset': os.remove('a')";
    let rows = format!(
        "{parser} ==>\n--clean |> {parser} ==> delete o/**\n--out=d --clean |> {parser} ==> delete d/**\n--clean -h |> {parser} ==>
        list |> {commands} ==>\nreset |> {commands} ==> delete a\n{plain} ==>\nlist |> {plain} ==>\nreset |> {plain} ==> delete a"
    );
    check("python3", "x.py", &rows);
    let switch = "const [, , c] = process.argv⏎switch (c) { case 'a': case 'b': fs.rmSync('a'); break; default: fs.rmSync('z') }";
    let flag = "if (!process.argv.includes('--force')) process.exit(1)⏎fs.rmSync('a')";
    check(
        "node",
        "x.js",
        &format!("b |> {switch} ==> delete a\n{switch} ==> delete z\n{flag} ==>\n--force |> {flag} ==> delete a"),
    );
}

#[test]
fn what_is_not_sure_in_a_file_has_no_effect() {
    check(
        "python3",
        "x.py",
        r#"
        import os, shutil, pathlib, other⏎shutil.rmtree(pathlib.Path.home() / other.name()); os.system(other.line()); os.system(f'rm -r logs/{other.x}') ==>
        import os⏎for f in os.listdir('logs'):⏎  if f.endswith('.log'): os.remove(os.path.join('logs', f)) ==> delete logs/a.log
        import os⏎for f in os.listdir('logs'):⏎  p = os.path.join('logs', f)⏎  if not f.endswith('.txt'): continue⏎  os.remove(p) ==> delete logs/b.txt
        import pathlib, other⏎for p in pathlib.Path('logs').iterdir():⏎  if other.is_old(p): p.unlink() ==>
        import pathlib⏎for p in pathlib.Path('logs').glob('*'):⏎  if p.is_file(): p.unlink() ==> delete logs/a.log; delete logs/b.txt
        import os⏎os.remove('a')⏎def (: ==> delete a
        def f(): f()⏎f() ==>
        "#,
    );
    for code in [
        "(".repeat(50_000),
        "a = 1\n".repeat(40_000),
        "#".repeat(2 << 20),
        "a = [1]\n".to_owned() + &"a = [a, a]\n".repeat(200),
    ] {
        let (analysis, root) = in_project(&[("x.py", &code)], "python3 x.py");
        let effects: Vec<_> = analysis.effects.iter().map(|effect| brief(effect, &root)).collect();
        assert_eq!(effects, ["execute x.py", "opaque cause=program"]);
    }
}

#[test]
fn javascript_and_typescript_are_followed() {
    check(
        "node",
        "bin/x.mjs",
        r#"
        import fs from 'node:fs'; import path from 'path'⏎main()⏎function main() { fs.rmSync(path.join(import.meta.dirname, '..', 'a'), {recursive: true}) }⏎function no() { fs.rmSync('b') } ==> delete a/**
        const {wipe} = require('../lib'); (async () => { for (const d of ['a', 'b']) await wipe(`x/${d}`) })() ==> delete x/a/**; delete x/b/**
        import wipe from '../typed.js'; wipe('a').then(() => wipe('b')) ==> delete a; delete b
        class A { d = 'a'; go({name = 'n'}) { fs.unlinkSync(this.d + '/' + name) } }⏎new A().go({}) ==> delete a/n
        import express from 'express'; express().delete('/x', () => fs.rmSync('a')) ==>
        fs.readdirSync('logs').filter(f => f.endsWith('.log')).forEach(f => fs.unlinkSync(`logs/${f}`)) ==> delete logs/a.log
        import {$} from 'zx'; await $`rm -r ${process.env.UNSET_IN_TESTS || 'a'}` ==> delete a/**
        "#,
    );
    check("npx --no tsx", "x.ts", "interface A { d: string }⏎const a: A = {d: 'a'} as A; fs.rmSync(a.d!) ==> delete a");
}

#[test]
fn databases_are_reached_through_sql_and_orms() {
    check(
        "python3",
        "x.py",
        r#"
        from app import db⏎db.drop_all() ==> delete database shop (production)
        from m import Order⏎Order.objects.all().delete(); Order.objects.filter(id=1).delete(); Order.objects.get(id=1).delete() ==> delete table Order (production)
        from m import s, User⏎s.query(User).delete(); s.query(User).filter_by(id=1).delete(); s.delete(User) ==> delete table User (production)
        import os, psycopg2⏎with psycopg2.connect(os.environ['DATABASE_URL']) as c: c.cursor().execute('TRUNCATE users') ==> delete table users (production)
        from sqlalchemy import create_engine, text⏎create_engine('postgresql://localhost/shop_test').connect().execute(text('DROP TABLE a')) ==> delete table a (test)
        from sqlalchemy import create_engine⏎from m import Base⏎Base.metadata.drop_all(create_engine('sqlite:///:memory:')) ==>
        import sqlite3, pandas⏎sqlite3.connect(':memory:').execute('DROP TABLE a'); pandas.DataFrame().drop('a') ==>
        "#,
    );
    check(
        "node",
        "x.js",
        r#"
        const p = new (require('@prisma/client').PrismaClient)(); p.user.deleteMany(); p.post.deleteMany({where: {id: 1}}) ==> delete table user (production)
        const db = require('knex')(config); db('a').del(); db('b').where({id: 1}).del(); db('c').del().where({id: 1}) ==> delete table a (production)
        import {db, users} from 'schema'; db.delete(users); db.delete(users).where(x); cache.delete(users) ==> delete table users (production)
        import {s} from 'models'; s.sync({force: true}); s.sync({force: false}); s.sync() ==> delete database shop (production)
        const {db} = require('x'); db.query('DELETE FROM a'); db.query('DELETE FROM b WHERE id = $1', [1]); /a/.exec('drop') ==> delete table a (production)
        "#,
    );
}

#[test]
fn a_file_is_parsed_once_for_each_text() {
    let folder = tempfile::tempdir().unwrap();
    let root = folder.path().canonicalize().unwrap().to_str().unwrap().to_owned();
    let cache = folder.path().join("cache");
    let environment =
        Environment { root: root.clone(), live: true, cache: Some(cache.clone()), ..Environment::default() };
    let deleted = |name: &str| {
        fs::write(folder.path().join("x.py"), format!("import os; os.remove('{name}')")).unwrap();
        let analysis = analyse_in(Shell::new(&root, &environment), "python x.py");
        analysis.effects.iter().find(|effect| effect.action == Action::Delete).unwrap().target.written.clone()
    };
    let entries = || fs::read_dir(&cache).unwrap().map(|entry| entry.unwrap().path()).collect::<Vec<_>>();
    assert_eq!([deleted("a"), deleted("a")], ["a", "a"]);
    let [first] = entries().try_into().unwrap();
    assert_eq!(deleted("b"), "b");
    let second = entries().into_iter().find(|entry| *entry != first).unwrap();
    // The cache is what is read, and a broken entry is replaced.
    fs::copy(&second, &first).unwrap();
    assert_eq!(deleted("a"), "b");
    fs::write(&first, [0xff; 8]).unwrap();
    assert_eq!(deleted("a"), "a");
}

#[test]
fn a_services_client_destroys_the_store_that_its_method_names() {
    check(
        "python",
        "job.py",
        "
        from google.cloud import bigquery⏎bigquery.Client().delete_table('shop.orders') ==> delete table shop.orders (unknown)
        from google.cloud import storage⏎storage.Client().get_bucket('shop-media').delete(force=True) ==> delete bucket shop-media (unknown)
        from google.cloud import storage⏎storage.Client().bucket('media').blob('a').delete() ==>
        from azure.mgmt.resource import ResourceManagementClient as C⏎C(1, 2).resource_groups.begin_delete('shop') ==> delete resource group shop (unknown)
        import opensearchpy⏎opensearchpy.OpenSearch('https://find.prod.example.net').indices.delete(index='orders') ==> delete index orders (production)
        import opensearchpy⏎opensearchpy.OpenSearch(hosts=['http://localhost:9200']).indices.delete(index='orders') ==> delete index orders (local)
        import opensearchpy⏎opensearchpy.OpenSearch().delete(index='orders', id=1) ==>
        import minio⏎minio.Minio('localhost:9000').delete_bucket('media') ==> delete bucket media (local)
        import github⏎github.Github().get_repo(input()).delete() ==>
        import pinecone⏎pinecone.Pinecone().Index('docs').delete(ids=['a']) ==>
        from huggingface_hub import delete_repo⏎delete_repo(repo_id='me/model', token='hf_a') ==> delete repo me/model (unknown)
        from kubernetes import client⏎client.CoreV1Api().delete_namespaced_pod('web', 'shop') ==>
        from kubernetes import client⏎client.CoreV1Api().delete_namespace(input()) ==>
        import docx⏎docx.Document().delete_table('a') ==>
        ",
    );
    check(
        "node",
        "job.js",
        "
        import {Octokit} from '@octokit/rest'⏎await new Octokit().rest.repos.delete({owner: 'me', repo: 'shop'}) ==> delete repo shop (unknown)
        import {Storage} from '@google-cloud/storage'⏎await new Storage().bucket('media').delete() ==> delete bucket media (unknown)
        ",
    );
}

#[test]
fn a_line_for_an_ssh_library_runs_on_its_host() {
    check(
        "python",
        "job.py",
        "
        import paramiko⏎c = paramiko.SSHClient()⏎c.connect('h', username='me')⏎c.exec_command('rm -r /srv/a') ==> delete h:/srv/a/**
        from fabric import Connection⏎Connection(host='h').sudo('rm -r /srv/a') ==> delete h:/srv/a/**
        from fabric import Connection⏎Connection('h').run('uptime') ==>
        ",
    );
    check("zx", "job.mjs", "await $`rm -r a` ==> delete a/**");
}

#[test]
fn amazons_sdks_do_what_its_command_line_does() {
    check(
        "python",
        "job.py",
        "
        import boto3⏎boto3.resource('s3').Bucket('media').objects.all().delete() ==> delete infrastructure aws s3api delete media (unknown)
        import boto3⏎rds = boto3.client('rds')⏎rds.delete_db_instance(DBInstanceIdentifier='shop') ==> delete infrastructure aws rds delete-db-instance shop (unknown)
        import boto3⏎boto3.client('s3', endpoint_url='http://localhost:4566').delete_bucket(Bucket='a') ==> delete infrastructure aws s3api delete-bucket a (test)
        import boto3⏎s3 = boto3.client('s3')⏎s3.list_buckets()⏎s3.delete_object(Bucket='a', Key='b') ==>
        ",
    );
    check(
        "node",
        "job.js",
        "
        import {DeleteTableCommand} from '@aws-sdk/client-dynamodb'⏎client.send(new DeleteTableCommand({TableName: 'orders'})) ==> delete infrastructure aws dynamodb delete-table orders (unknown)
        ",
    );
}

#[test]
fn a_collection_whose_name_is_not_known_is_still_dropped() {
    check(
        "python",
        "job.py",
        "import pymongo⏎db = pymongo.MongoClient('mongodb://h.example/s').s⏎for n in db.list_collection_names(): db[n].drop() ==> delete table any (unknown)",
    );
}
