//! The way from a rule to the common sink. Everything here runs only when a module is at fault.

use std::borrow::Cow;
use std::cell::{Cell, RefCell};
use std::collections::{HashMap, HashSet};
use std::fmt::{self, Display};
use std::hash::{DefaultHasher, Hash, Hasher};

use shadevet_core::sink::{self, Claim, Sink};
use shadevet_core::{Language, Policy, Rule, Severity};

use crate::Environment;
use crate::compat::quirks::Quirk;
use crate::environment::Api;
use crate::grammar::Vuid;
use crate::module::{Operand, Place};

/// There is no point in checking the rest of this instruction. The reason has been reported.
pub(crate) struct Stop;
pub(crate) type Checked<T = ()> = Result<T, Stop>;

/// Makes a finding: `report!(cx, place, RULE, "message")`. The rule may be refined as a [`Breach`].
/// The message is worded only if the finding is kept.
macro_rules! report {
    ($cx:expr, $place:expr, $breach:expr, $($message:tt)+) => {{
        shadevet_core::sink::mark_reached(file!(), line!());
        $cx.report($place.into(), $breach.breach(), move || format!($($message)+))
    }};
}

/// Makes a finding unless the condition holds, and goes on.
macro_rules! check {
    ($cx:expr, $holds:expr, $($finding:tt)+) => {{
        let holds: bool = $holds;
        if !holds {
            report!($cx, $($finding)+);
        }
    }};
}

/// Makes a finding unless the condition holds, and then returns [`Stop`].
macro_rules! ensure {
    ($cx:expr, $holds:expr, $($finding:tt)+) => {{
        let holds: bool = $holds;
        if !holds {
            return report!($cx, $($finding)+).stop();
        }
    }};
}

/// Runs what the usual instruction does not need. An operand that is passed straight to a call is
/// written to the stack even if the call is not made; a `move` closure is made only when it is.
#[cold]
#[inline(never)]
pub(crate) fn seldom<T>(run: impl FnOnce() -> T) -> T {
    run()
}

/// All that decides whether a finding counts, and as what.
#[derive(Clone, Copy)]
pub(crate) struct Breach {
    rule: &'static Rule,
    severity: Severity,
    vuids: [Option<Vuid>; 2],
    quirk: Option<&'static Quirk>,
    key: Option<u64>,
}

/// A rule, or a [`Breach`] of one.
pub(crate) trait Breaks: Sized {
    fn breach(self) -> Breach;

    /// Adds a VUID, which is dropped outside Vulkan. A caller that wants one takes the first.
    #[inline]
    fn vuid(self, vuid: impl Into<Option<Vuid>>) -> Breach {
        let breach = self.breach();
        let vuids = match breach.vuids {
            [None, _] => [vuid.into(), None],
            [first, _] => [first, vuid.into()],
        };
        Breach { vuids, ..breach }
    }

    /// Makes it a warning, because `spirv-val` accepts this corner of the rule.
    #[inline]
    fn overlooked(self, quirk: impl Into<Option<&'static Quirk>>) -> Breach {
        let breach = self.breach();
        Breach { quirk: breach.quirk.or(quirk.into()), ..breach }
    }

    #[inline]
    fn overlooked_if(self, is_overlooked: bool, quirk: &'static Quirk) -> Breach {
        self.overlooked(is_overlooked.then_some(quirk))
    }

    /// For a mistake that many places would repeat: it is told at the first. A warning does not
    /// silence an error.
    fn once(self, key: impl Hash) -> Breach {
        let mut hasher = DefaultHasher::new();
        key.hash(&mut hasher);
        Breach { key: Some(hasher.finish()), ..self.breach() }
    }
}

impl Breaks for &'static Rule {
    #[inline]
    fn breach(self) -> Breach {
        Breach { rule: self, severity: self.severity, vuids: [None; 2], quirk: None, key: None }
    }
}

impl Breaks for Breach {
    #[inline]
    fn breach(self) -> Breach {
        self
    }
}

/// Which findings a caller wants.
#[derive(Clone, Copy)]
pub(crate) enum Keep {
    All,
    Errors,
    /// Only the error of the lowest rank, and then of the earliest place.
    LowestError(fn(&'static Rule) -> u8),
}

/// How a consumer other than `spirv-val` sees the findings.
#[derive(Clone, Copy, Default)]
pub(crate) struct Client {
    /// The VUIDs that it enforces, whatever `spirv-val` overlooks.
    pub(crate) enforced: &'static [&'static str],
    /// One more VUID for every finding.
    pub(crate) code: Option<&'static str>,
    /// Whether it goes on to check the specialized module, so that the defaults need no warning.
    pub(crate) specializes: bool,
}

/// The last finding that a rule made, whatever became of it.
#[derive(Clone, Copy)]
pub(crate) struct Last {
    pub(crate) rule: &'static Rule,
    pub(crate) at: u32,
    /// Before the policy.
    pub(crate) severity: Severity,
    /// Whether the policy made it less than an error.
    pub(crate) is_excused: bool,
}

/// That a block is reached without passing one that should dominate it. Both are indexes among all
/// the module's blocks.
#[derive(Clone, Copy)]
pub(crate) struct Bypass {
    pub(crate) avoided: u32,
    pub(crate) target: u32,
    /// The branch that is to blame, if one is.
    pub(crate) stray: Option<[u32; 2]>,
}

#[derive(Default)]
struct Told {
    /// Those of the findings that were kept, for a picture.
    bypasses: Vec<Bypass>,
    /// The gravest severity that each keyed mistake has been told with.
    keys: HashMap<(&'static str, u64), Severity>,
    /// The instructions that stand in the wrong place.
    misplaced: HashSet<u32>,
}

pub(crate) struct Findings<'a> {
    sink: Sink<'a, Place>,
    keep: Keep,
    pub(crate) client: Client,
    has_error: Cell<bool>,
    has_vuids: Cell<bool>,
    told: RefCell<Option<Told>>,
    last: Cell<Option<Last>>,
    lowest: Cell<Option<(u8, u32)>>,
    /// Set while checks run that `spirv-val` lacks.
    overlooking: Cell<Option<&'static Quirk>>,
}

impl<'a> Findings<'a> {
    pub(crate) fn new(policy: &'a Policy, keep: Keep) -> Self {
        Findings {
            sink: Sink::new(Language::Spirv, policy),
            keep,
            client: Client::default(),
            has_error: Cell::new(false),
            has_vuids: Cell::new(false),
            told: RefCell::default(),
            last: Cell::default(),
            lowest: Cell::default(),
            overlooking: Cell::default(),
        }
    }

    pub(crate) fn for_client(self, client: Client) -> Self {
        Findings { client, ..self }
    }

    /// Whether the module is invalid, whatever the policy makes of that.
    pub(crate) fn has_error(&self) -> bool {
        self.has_error.get()
    }

    /// The sink, with the findings in the order of their instructions.
    pub(crate) fn into_sink(self) -> Sink<'a, Place> {
        self.sink.sort_by_key(|place| place.at);
        self.sink
    }

    pub(super) fn set_environment(&self, environment: Environment) {
        self.has_vuids.set(environment.api == Api::Vulkan);
    }

    /// Whether warnings are wanted.
    #[inline]
    pub(super) fn is_strict(&self) -> bool {
        matches!(self.keep, Keep::All)
    }

    /// The closure keeps the wording out of the rule, and takes copies, so the rule's values can
    /// stay in registers.
    #[cold]
    #[inline(never)]
    pub(crate) fn report(
        &self,
        place: Place,
        breach: Breach,
        message: impl Fn() -> String,
    ) -> Draft<'_> {
        self.add(place, breach, &message)
    }

    fn add(&self, place: Place, breach: Breach, message: &dyn Fn() -> String) -> Draft<'_> {
        let Breach { rule, vuids, key, .. } = breach;
        let is_enforced =
            vuids.iter().flatten().any(|vuid| self.client.enforced.contains(&vuid.code()));
        let quirk = breach.quirk.or(self.overlooking.get());
        let quirk = quirk.filter(|_| rule.severity == Severity::Error && !is_enforced);
        let severity = if quirk.is_some() { Severity::Warning } else { breach.severity };
        self.has_error.update(|before| before || severity == Severity::Error);

        let claim = self.claim(place, &breach, severity);
        let is_excused = !self.sink.is_error(&claim);
        // An error that is allowed by its code must not stand for a later one that is not.
        let gravity = if is_excused { Severity::Warning } else { severity };
        if key.is_some_and(|key| !self.is_new(rule, key, gravity)) {
            return Draft::DROPPED;
        }

        let last = Last { rule, at: place.at, severity, is_excused: false };
        self.last.set(Some(last));
        // An instruction in the wrong place is most likely the wrong instruction, so nothing else
        // is said of it, unless Vulkan has a rule for that.
        if vuids[0].is_none()
            && self.told.borrow().as_ref().is_some_and(|told| told.misplaced.contains(&place.at))
        {
            self.skip(place, "the operands of an instruction that is out of place");
            return Draft::DROPPED;
        }
        if !self.is_wanted(rule, severity, place) {
            return Draft::DROPPED;
        }

        let draft = Draft(self.sink.add(claim, fmt::from_fn(|f| f.write_str(&message()))));
        self.last.set(Some(Last { is_excused, ..last }));
        quirk.map_or(draft, |quirk| draft.note(quirk.sentence))
    }

    fn claim(&self, place: Place, breach: &Breach, severity: Severity) -> Claim<Place> {
        let Breach { rule, vuids, .. } = *breach;
        let codes = vuids
            .iter()
            .flatten()
            .filter(|_| self.has_vuids.get())
            .map(|vuid| vuid.code())
            .collect();
        let mut claim = Claim { rule, severity, codes, place };
        debug_assert!(
            claim.codes.iter().all(|code| rule.codes().iter().any(|own| own == code)),
            "{} does not list {:?}",
            rule.id,
            claim.codes
        );
        claim.codes.extend(self.client.code.filter(|_| self.has_vuids.get()));
        claim
    }

    fn is_new(&self, rule: &'static Rule, key: u64, severity: Severity) -> bool {
        let mut told = self.told.borrow_mut();
        let keys = &mut told.get_or_insert_default().keys;
        let is_new = keys.get(&(rule.id, key)).is_none_or(|&earlier| severity < earlier);
        if is_new {
            keys.insert((rule.id, key), severity);
        }
        is_new
    }

    fn is_wanted(&self, rule: &'static Rule, severity: Severity, place: Place) -> bool {
        match self.keep {
            Keep::All => true,
            _ if severity != Severity::Error => false,
            Keep::Errors => true,
            Keep::LowestError(rank) => {
                let own = (rank(rule), place.at);
                let is_lower = self.lowest.get().is_none_or(|lowest| own < lowest);
                if is_lower {
                    self.lowest.set(Some(own));
                    self.sink.take_pending();
                }
                is_lower
            }
        }
    }

    /// Notes that a fault keeps something from being checked.
    #[cold]
    pub(crate) fn skip(&self, place: Place, what: &'static str) {
        self.sink.skip(place, what);
    }

    /// Silences most further findings about an instruction.
    pub(crate) fn note_misplaced(&self, at: u32) {
        self.told.borrow_mut().get_or_insert_default().misplaced.insert(at);
    }

    pub(crate) fn note_bypass(&self, finding: Draft<'_>, bypass: Bypass) {
        if finding.0.is_kept() {
            self.told.borrow_mut().get_or_insert_default().bypasses.push(bypass);
        }
    }

    pub(crate) fn bypasses(&self) -> Vec<Bypass> {
        self.told.borrow().as_ref().map_or_else(Vec::new, |told| told.bypasses.clone())
    }

    /// The last finding, if it is about the instruction at an offset.
    pub(crate) fn last_at(&self, at: u32) -> Option<Last> {
        self.last.get().filter(|last| last.at == at)
    }

    /// Runs checks that `spirv-val` lacks, and makes warnings of what they find.
    pub(crate) fn overlooking(&self, quirk: &'static Quirk, check: impl FnOnce() -> Checked) {
        let outer = self.overlooking.replace(Some(quirk));
        let _ = check();
        self.overlooking.set(outer);
    }
}

/// A finding that has been made, and can be added to. If it was not kept, nothing is formatted.
#[derive(Clone, Copy)]
pub(crate) struct Draft<'f>(sink::Draft<'f, Place>);

impl Draft<'_> {
    pub(crate) const DROPPED: Self = Draft(sink::Draft::DROPPED);

    /// Adds what is costly to work out, if anyone will read it.
    pub(crate) fn if_kept(self, add: impl FnOnce(Self) -> Self) -> Self {
        if self.0.is_kept() { add(self) } else { self }
    }

    #[cold]
    pub(crate) fn label(self, label: impl Display) -> Self {
        Draft(self.0.label(label))
    }

    #[cold]
    pub(crate) fn help(self, help: impl Display) -> Self {
        Draft(self.0.help(help))
    }

    #[cold]
    pub(crate) fn note(self, note: impl Display) -> Self {
        Draft(self.0.note(note))
    }

    /// Points at another instruction, unless it does not exist or is shown already.
    #[cold]
    pub(crate) fn related(
        self,
        place: impl Into<Place>,
        part: impl Into<Cow<'static, str>>,
    ) -> Self {
        let place = place.into();
        Draft(self.0.edit(|finding| {
            let is_shown = finding.related.iter().any(|(shown, _)| shown.at == place.at);
            if ![0, finding.claim.place.at].contains(&place.at) && !is_shown {
                finding.related.push((place, part.into().into_owned()));
            }
        }))
    }

    /// Shows where an operand is defined.
    #[inline(always)]
    pub(crate) fn origin(self, operand: Operand<'_>) -> Self {
        let part = if operand.is_result_type() { "the result's type" } else { "defined here" };
        seldom(move || self.related(operand.definition(), part))
    }

    pub(crate) fn stop<T>(self) -> Checked<T> {
        Err(Stop)
    }
}
