//! Every public path of the library at the release (commit 2d7985e), as rustdoc listed them. The check is that this
//! file compiles, so no line of it is ever changed or removed. Generic methods are left out: they cannot be named alone.

#![allow(unused_imports)]

macro_rules! items {
    ($($module:ident)::+: $($name:ident)+) => {{ use $($module)::+ as module; $(use module::$name;)+ }};
}

macro_rules! variants {
    ($($path:tt)+) => { items!($($path)+) };
}

macro_rules! fields {
    ($owner:ty: $($name:ident)+) => { let _ = |owner: &$owner| { $(let _ = &owner.$name;)+ }; };
}

macro_rules! methods {
    ($owner:ty: $($name:ident)+) => { $(let _ = <$owner>::$name;)+ };
}

#[rustfmt::skip]
const _: fn() = || {
    items!(hookrein::authoring::build: component wrap);
    items!(hookrein::authoring::cases: Case CasesFile Runner Trial);
    items!(hookrein::authoring::entries: Entries is_built_in);
    items!(hookrein::authoring::scaffold: create supply_sdk);
    items!(hookrein::authoring: Language Portrait COMPONENT_FILE);
    items!(hookrein::bundle::archive: MAX_BUNDLE_BYTES MAX_MEMBERS too_large write read);
    items!(hookrein::bundle::manifest: FORMAT MAX_MANIFEST_BYTES MAX_NAME_BYTES AUTHORED_KEYS Name Expiry Digest
        Header Manifest without_keys);
    items!(hookrein::bundle: Offer admit verify Bundle Loaded Expiry Name Overrides pack Reason Refusal Change Shelf
        NAMESPACE Signature Fingerprint Pin Signer Source push Active Store);
    items!(hookrein::call::change: FILE_LIMIT Content Change changes);
    items!(hookrein::call: Command Dialect Action Attributes Effect Target TargetKind Agent Edit Hunk Line Operation
        Replacement Request Disk Node Site is_within tidy understand Kind Call);
    items!(hookrein::chain: Part Policy Ready Rule Pace compile BUILTINS Builtin Component Source Chain warm
        managed_part);
    items!(hookrein::cli: main);
    items!(hookrein::client::setup: Scope Setup Settings Registered Obstacle stops);
    items!(hookrein::client: edits_by mark_nested DEFAULT CLIENTS by_name Client HookEvent Session Transcript
        Reader);
    items!(hookrein::clock: now parse format local);
    items!(hookrein::config::trust: Record covers revoke);
    items!(hookrein::config: Document Mistake with_suggestion ConfigFile Entry Mode OnFault Profile Setting BundleId
        Layer LayerKind Reading managed_file project_file user_file Baseline DEFAULT_POLICIES RULES Resolution
        Wanted resolve schema);
    items!(hookrein::dirs: MANAGED_CONFIG_DIR MANAGED_STORE_DIR PROJECT_DIR Dirs project_root current_project);
    items!(hookrein::disk: create_private_dir open_private replace_private save replace open_regular read_limited
        remove_older_than is_absent sha256 Stamp Watched);
    items!(hookrein::history: Entry Outcome PastFinding ToolResult Event Filter Hit History Usage);
    items!(hookrein::hook: PAYLOAD_LIMIT CLIENT_TIMEOUT run project_root circumstances);
    items!(hookrein::log::answers: Answered Answer Subject roll add note_asked note_ran);
    items!(hookrein::log: Record Row Follower Roll decisions find);
    items!(hookrein::managed: Controls Pinned WrittenPinned parse_config exposed_paths compile_store create_store
        is_root prepare_store);
    items!(hookrein::prereg::lock::drift: Disk Found Drift Change compare additions compare_entries Walk walk);
    items!(hookrein::prereg::lock::format: SEAL Damage parse salvage Head parse_head parse_entry render render_state
        render_event);
    items!(hookrein::prereg::lock: GLOB_MARKS Pattern Scope Shape covering escape_glob steps LOCK_PATH DEFAULT_LOCK
        MAX_LOCK_SIZE LockFile Entry Kind Event names is_name find below join parent sha256);
    items!(hookrein::prereg: amended_path Comparison MAX_COPY_SIZE Freeze Frozen Restored Project Status status
        chosen_names);
    items!(hookrein::problem: ProblemKind Problem);
    items!(hookrein::replay: replay);
    items!(hookrein::runtime::contract: VERSION Shape check);
    items!(hookrein::runtime: Configuration Description Judgement Rule Limits Code CodeCache LARGE_COMPONENT Grants
        Guest Run Circumstances Scene Need);
    items!(hookrein::shell::limits: LINE_BYTES TOKENS DEPTH CASE_DEPTH COMMANDS EFFECTS WORK_BYTES READ_COST
        BRACE_WORDS MENTIONS SEPARATORS FILE_BYTES LISTED_ENTRIES MATCHES TURNS ALTERNATIVES MENTION_BYTES);
    items!(hookrein::shell: Analysis analyse);
    items!(hookrein::text: steers printable one_line shorten without_bom nearest);
    items!(hookrein::tokens: mask_secrets TokenKind Token scan normalise);
    items!(hookrein::verdict: Answer Stop Voice decide Fault Finding Origin Outcome Standing Timing Level decision);
    items!(hookrein::waiver: DEFAULT_TERM parse_term grant subjects apply);
    items!(hookrein::workspace::files: Digests Entry EntryKind Fingerprint Folder MAX_READ MAX_LISTED MAX_HASHED
        Files);
    items!(hookrein::workspace: Files Branches Git Status Unsaved GuardedPath Role guarded_paths);

    fields!(hookrein::authoring::cases::Case: name written_at setup layout history call expect rule message fault);
    methods!(hookrein::authoring::cases::CasesFile: read count case);
    methods!(hookrein::authoring::cases::Runner: new run);
    fields!(hookrein::authoring::cases::Trial: case outcome);
    methods!(hookrein::authoring::cases::Trial: passed);
    methods!(hookrein::authoring::entries::Entries: open get add remove);
    variants!(hookrein::authoring::Language: Rust Python Js);
    methods!(hookrein::authoring::Language: of source);
    fields!(hookrein::authoring::Portrait: description digest size shape configuration);
    methods!(hookrein::authoring::Portrait: of);
    methods!(hookrein::bundle::manifest::Name: as_str);
    methods!(hookrein::bundle::manifest::Expiry: time has_passed);
    methods!(hookrein::bundle::manifest::Digest: of member);
    fields!(hookrein::bundle::manifest::Header: name serial expires signers threshold revoked components);
    methods!(hookrein::bundle::manifest::Header: successors);
    fields!(hookrein::bundle::manifest::Manifest: header text entries);
    methods!(hookrein::bundle::manifest::Manifest: compose parse);
    fields!(hookrein::bundle::Offer: signers threshold);
    methods!(hookrein::bundle::Offer: into_pin);
    fields!(hookrein::bundle::Bundle: manifest signatures components);
    methods!(hookrein::bundle::Bundle: decode encode attach);
    fields!(hookrein::bundle::Loaded: name is_required active layer faults notices);
    methods!(hookrein::bundle::Loaded: read problems);
    methods!(hookrein::bundle::Expiry: time has_passed);
    methods!(hookrein::bundle::Name: as_str);
    fields!(hookrein::bundle::Overrides: serial expires);
    variants!(hookrein::bundle::Reason: TooLarge CutShort Malformed NewerFormat UnsafeMember DuplicateMember
        ExtraMember MissingMember WrongDigest NotAComponent BadSignature WrongNamespace UnknownSigner RevokedSigner
        TooFewSigners AlreadyPinned WrongName Rollback Expired BadEntry Managed);
    methods!(hookrein::bundle::Reason: ALL as_str);
    fields!(hookrein::bundle::Refusal: reason detail);
    fields!(hookrein::bundle::Change: name before after);
    fields!(hookrein::bundle::Shelf: dirs controls);
    methods!(hookrein::bundle::Shelf: open store_for names load_all read active may_change add update remove);
    fields!(hookrein::bundle::Signature: signer armoured);
    methods!(hookrein::bundle::Signature: check read make by);
    fields!(hookrein::bundle::Pin: signers threshold revoked);
    methods!(hookrein::bundle::Pin: new add names trusted check_reachable check);
    methods!(hookrein::bundle::Signer: read_all fingerprint);
    variants!(hookrein::bundle::Source: File Web Registry);
    methods!(hookrein::bundle::Source: fetch under);
    fields!(hookrein::bundle::Active: manifest signatures pin source);
    fields!(hookrein::bundle::Store: folder is_managed);
    methods!(hookrein::bundle::Store: user managed record_path names read component is_anothers lock);
    variants!(hookrein::call::change::Content: Absent Text Unknown);
    fields!(hookrein::call::change::Change: path before after replacements);
    fields!(hookrein::call::Command: argv cwd stdin requires decisive attributes);
    methods!(hookrein::call::Command: program);
    variants!(hookrein::call::Dialect: Posix PowerShell);
    variants!(hookrein::call::Action: Read Create Modify Delete Move Link Chmod Execute ReadEnv UseCredential Fetch
        Send Spawn Opaque);
    methods!(hookrein::call::Action: ALL as_str changes_target);
    fields!(hookrein::call::Effect: action target tree certain reason command sources attributes);
    methods!(hookrein::call::Effect: new attribute);
    fields!(hookrein::call::Target: kind written resolved host);
    methods!(hookrein::call::Target: named none url);
    variants!(hookrein::call::TargetKind: Path RemotePath Url Host Address Variable Remote Ref Package Resource
        Service Agent None);
    methods!(hookrein::call::TargetKind: ALL as_str);
    fields!(hookrein::call::Agent: id kind);
    variants!(hookrein::call::Edit: Write Replace Patch Delete Unknown);
    methods!(hookrein::call::Edit: path replacements);
    fields!(hookrein::call::Hunk: landmark lines at_end);
    variants!(hookrein::call::Line: Kept Removed Added);
    methods!(hookrein::call::Line: before after);
    variants!(hookrein::call::Operation: Shell Read Change Search Fetch WebSearch Spawn Mcp Other);
    methods!(hookrein::call::Operation: kind);
    fields!(hookrein::call::Replacement: old new all);
    fields!(hookrein::call::Request: id tool input cwd time agent operation parent);
    methods!(hookrein::call::Disk: new resolve assume list);
    variants!(hookrein::call::Node: Unknown Missing File Folder Link);
    fields!(hookrein::call::Site: root home live wrappers);
    methods!(hookrein::call::Site: recorded folder path entry join);
    variants!(hookrein::call::Kind: Shell Read Write Edit Search Fetch Spawn Mcp Other);
    methods!(hookrein::call::Kind: ALL as_str);
    fields!(hookrein::call::Call: id kind tool cwd root time commands effects);
    fields!(hookrein::chain::Part: policies on_fault wrappers baseline mistakes faults notices);
    methods!(hookrein::chain::Part: alone);
    fields!(hookrein::chain::Policy: name layer bundle written_at source digest mode on_fault ready);
    methods!(hookrein::chain::Policy: wants wants_every_call load_fault);
    fields!(hookrein::chain::Ready: version code settings grants rules);
    methods!(hookrein::chain::Ready: guest);
    fields!(hookrein::chain::Rule: id meaning default setting set_by);
    methods!(hookrein::chain::Rule: level_of level);
    variants!(hookrein::chain::Pace: Patient Hook);
    fields!(hookrein::chain::Builtin: name digest bytes);
    fields!(hookrein::chain::Component: bytes digest);
    variants!(hookrein::chain::Source: Builtin File);
    methods!(hookrein::chain::Source: of read);
    methods!(hookrein::chain::Chain: load with_user_file of_file policies on_fault on_fault_as_written mistakes
        faults notices needs_warming components site);
    variants!(hookrein::client::setup::Scope: User Project Managed);
    methods!(hookrein::client::setup::Scope: ALL as_str);
    fields!(hookrein::client::setup::Setup: title program events timeout_unit can_block_on_failure reads_comments
        shell_tool shell_variable project_variable next_step files plugins obstacles);
    methods!(hookrein::client::setup::Setup: file entry shell_payload);
    fields!(hookrein::client::setup::Settings: scope path value);
    methods!(hookrein::client::setup::Settings: hooks);
    fields!(hookrein::client::setup::Registered: file event place matcher entry);
    methods!(hookrein::client::setup::Registered: command covers_every_call);
    fields!(hookrein::client::setup::Obstacle: problem fix);
    methods!(dyn hookrein::client::Client: name setup can_ask started_this_process parse answer_before answer_after
        transcripts recognises read_row recent_transcripts guarded_paths);
    variants!(hookrein::client::HookEvent: Before After Unused);
    fields!(hookrein::client::Session: id transcript project permission_mode can_ask takes_context_before);
    fields!(hookrein::client::Transcript: path agent);
    fields!(hookrein::client::Reader: agent cwd attended open);
    fields!(hookrein::config::trust::Record: components);
    methods!(hookrein::config::trust::Record: of save);
    fields!(hookrein::config::Document: path text);
    methods!(hookrein::config::Document: new read salvage locate mistake_at span_of);
    fields!(hookrein::config::Mistake: path message);
    methods!(hookrein::config::Mistake: render);
    fields!(hookrein::config::ConfigFile: profile on_fault wrappers policy rule bundle revoked_signers
        forbid_unsigned_components);
    fields!(hookrein::config::Entry: source settings levels mode on_fault withhold limits);
    variants!(hookrein::config::Mode: Enforce Shadow Off);
    methods!(hookrein::config::Mode: ALL as_str);
    variants!(hookrein::config::OnFault: Warn Ask Deny);
    methods!(hookrein::config::OnFault: ALL as_str level);
    variants!(hookrein::config::Profile: Flow Balanced Strict);
    methods!(hookrein::config::Profile: ALL as_str);
    variants!(hookrein::config::Setting: Off Context Ask Deny);
    methods!(hookrein::config::Setting: ALL as_str level);
    fields!(hookrein::config::BundleId: name serial);
    fields!(hookrein::config::Layer: kind bundle document file trusted last_good);
    methods!(hookrein::config::Layer: unwritten restore remember);
    variants!(hookrein::config::LayerKind: Managed Bundle Default User Project);
    methods!(hookrein::config::LayerKind: ALL as_str);
    fields!(hookrein::config::Reading: layers mistakes salvaged_on_fault faults notices watched);
    methods!(hookrein::config::Reading: managed managed_file_alone personal check_trust);
    fields!(hookrein::config::Baseline: profile replaced forbid_unsigned_components);
    fields!(hookrein::config::Resolution: entries on_fault wrappers baseline waiting forbidden);
    fields!(hookrein::config::Wanted: name layer entry source profile on_fault);
    fields!(hookrein::dirs::Dirs: home config state cache);
    methods!(hookrein::dirs::Dirs: from_env);
    methods!(hookrein::disk::Stamp: of);
    methods!(hookrein::disk::Watched: add unchanged);
    variants!(hookrein::history::Entry: Prompt Call Result Usage);
    variants!(hookrein::history::Outcome: Ok Failed Refused Pending);
    methods!(hookrein::history::Outcome: ALL as_str);
    fields!(hookrein::history::PastFinding: policy rule level target);
    fields!(hookrein::history::ToolResult: outcome text);
    fields!(hookrein::history::Event: number kind id agent time human tool outcome input_digest result_digest
        findings);
    methods!(hookrein::history::Event: kind_name outcome_name attributes);
    fields!(hookrein::history::Hit: event before matched after);
    methods!(hookrein::history::History: events proposed_digest call_of input_of text_of findings_of find_token
        find_text take_work open preview in_memory ingest propose already_judged record finish usage first_time
        defer_context take_context human_prompts fault);
    fields!(hookrein::history::Usage: context_tokens calls spawns);
    fields!(hookrein::log::answers::Answered: format decision_id time answer);
    variants!(hookrein::log::answers::Answer: Approved Waived);
    fields!(hookrein::log::answers::Subject: policy rule target);
    fields!(hookrein::log::Record: format decision_id time client session agent root row effects timings);
    methods!(hookrein::log::Record: begin effects_of);
    fields!(hookrein::log::Row: file id tool decision findings shadow waived faults summary);
    methods!(hookrein::log::Row: of judged is_stop is_notable all_findings);
    fields!(hookrein::log::Follower<()>: damaged);
    methods!(hookrein::log::Roll<()>: path append follow find_last);
    fields!(hookrein::managed::Controls: forbid_unsigned_components revoked_signers bundles);
    methods!(hookrein::managed::Controls: of read pins requires required standing_pin pin_in_effect
        check_components);
    fields!(hookrein::managed::Pinned: pin required source);
    methods!(dyn hookrein::prereg::lock::drift::Disk: inspect names);
    fields!(hookrein::prereg::lock::drift::Found: is_link digest);
    fields!(hookrein::prereg::lock::drift::Drift: path change);
    variants!(hookrein::prereg::lock::drift::Change: Changed Removed Added Unreadable);
    methods!(hookrein::prereg::lock::drift::Change: word);
    fields!(hookrein::prereg::lock::drift::Walk: files ignored unreadable);
    variants!(hookrein::prereg::lock::format::Damage: Conflict Newer NotALock BadLine CutOff Edited Unreadable);
    methods!(hookrein::prereg::lock::format::Damage: remedy);
    fields!(hookrein::prereg::lock::format::Head: scopes parts);
    fields!(hookrein::prereg::lock::Pattern: text shape append_only);
    methods!(hookrein::prereg::lock::Pattern: base matches reaches_into);
    fields!(hookrein::prereg::lock::Scope: lock patterns ignores);
    methods!(hookrein::prereg::lock::Scope: covers ignores_entry);
    variants!(hookrein::prereg::lock::Shape: File Folder Glob);
    fields!(hookrein::prereg::lock::LockFile: scopes entries history);
    methods!(hookrein::prereg::lock::LockFile: sort entries_of);
    fields!(hookrein::prereg::lock::Entry: lock path kind size digest);
    variants!(hookrein::prereg::lock::Kind: File Program Link Log);
    fields!(hookrein::prereg::lock::Event: action lock facts);
    methods!(hookrein::prereg::lock::Event: fact);
    fields!(hookrein::prereg::Comparison: history_rewritten unrecorded unlocked amendments);
    fields!(hookrein::prereg::Freeze: paths name reason append_only use_ignores);
    fields!(hookrein::prereg::Frozen: entries patterns ignored runner_configs loose_links not_copied
        git_ignores_lock);
    fields!(hookrein::prereg::Restored: restored removed lost shelf);
    methods!(hookrein::prereg::Project: amend compare_with freeze release restore registered present around load
        status chosen_drift);
    fields!(hookrein::prereg::Status: name files drift);
    variants!(hookrein::problem::ProblemKind: Denied NotFound Unavailable TooLarge Unreadable Invalid);
    methods!(hookrein::problem::ProblemKind: ALL as_str);
    fields!(hookrein::problem::Problem: kind message);
    fields!(hookrein::runtime::contract::Shape: contract imports_wasi);
    fields!(hookrein::runtime::Limits: fuel memory_mb host_work);
    fields!(hookrein::runtime::Code: file);
    methods!(hookrein::runtime::CodeCache: of_user managed folder check read write find compile is_compiling prune);
    fields!(hookrein::runtime::Grants: needs limits);
    methods!(hookrein::runtime::Guest: prepare load describe configure evaluate);
    fields!(hookrein::runtime::Run<()>: result output);
    fields!(hookrein::runtime::Circumstances: client session permission_mode site dirs components);
    fields!(hookrein::runtime::Scene: circumstances request call history files git);
    methods!(hookrein::runtime::Scene: new guarded_paths);
    variants!(hookrein::runtime::Need: History Files);
    methods!(hookrein::runtime::Need: ALL as_str);
    fields!(hookrein::shell::Analysis: commands effects);
    methods!(hookrein::shell::Analysis: flaw);
    variants!(hookrein::tokens::TokenKind: Url Host Address Account Identifier Secret);
    methods!(hookrein::tokens::TokenKind: ALL as_str);
    fields!(hookrein::tokens::Token: kind value span);
    fields!(hookrein::verdict::Answer: stop context notice);
    methods!(hookrein::verdict::Answer: of);
    variants!(hookrein::verdict::Stop: Ask Deny);
    fields!(hookrein::verdict::Voice: decision_id can_ask);
    fields!(hookrein::verdict::Fault: policy message draws managed);
    methods!(hookrein::verdict::Fault: RULE of of_host notice level is_about line);
    fields!(hookrein::verdict::Finding: policy rule level message target standing origin);
    methods!(hookrein::verdict::Finding: line is_waivable masked);
    fields!(hookrein::verdict::Origin: layer bundle digest set_by);
    fields!(hookrein::verdict::Outcome: findings faults timings output);
    methods!(hookrein::verdict::Outcome: enforced level add_fault);
    variants!(hookrein::verdict::Standing: Enforced Shadow Waived);
    methods!(hookrein::verdict::Standing: ALL as_str);
    fields!(hookrein::verdict::Timing: policy micros);
    variants!(hookrein::verdict::Level: Context Ask Deny);
    methods!(hookrein::verdict::Level: ALL as_str);
    methods!(hookrein::workspace::files::Digests: cached fresh);
    fields!(hookrein::workspace::files::Entry: name kind size modified);
    variants!(hookrein::workspace::files::EntryKind: File Folder Symlink Other);
    methods!(hookrein::workspace::files::EntryKind: ALL as_str);
    fields!(hookrein::workspace::files::Fingerprint: kind size changed digest);
    methods!(hookrein::workspace::files::Folder: open read read_range stat list names digest fingerprints);
    methods!(hookrein::workspace::files::Files: new roots any_root_has read read_range list names stat digest
        fingerprints);
    methods!(hookrein::workspace::Files: new roots any_root_has read read_range list names stat digest
        fingerprints);
    fields!(hookrein::workspace::Branches: current defaults);
    methods!(hookrein::workspace::Git: new renew_allowance entries_spent bytes_hashed status_of unsaved staged_paths
        branches);
    fields!(hookrein::workspace::Status: repository clean dirty untracked ignored);
    fields!(hookrein::workspace::Unsaved: path state folder created);
    fields!(hookrein::workspace::GuardedPath: path tree role keys);
    variants!(hookrein::workspace::Role: Config State Cache Binary Registration Transcript);
    methods!(hookrein::workspace::Role: ALL as_str);
};
