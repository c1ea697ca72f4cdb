//! The logical layout: which instruction may stand where. Functions and blocks are marked off on
//! the way.

use crate::grammar::{InstructionSet, debug_info, op, shader_debug_info};
use crate::module::Misplacement::{self, *};
use crate::module::{Block, Flaw, Function, GLOBAL_BLOCK, Id, Module, Place, Section};

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum State {
    #[default]
    Outside,
    Parameters,
    InBlock,
    BetweenBlocks,
}

#[derive(Default)]
pub(crate) struct Layout {
    /// The block that definitions now belong to.
    pub(super) block: u32,
    /// The first block of the last function, which stands for all of it.
    pub(super) function_block: u32,
    section: Section,
    /// The instruction that began the section.
    section_start: u32,
    state: State,
    /// The word after the last `OpSource` or `OpSourceContinued`.
    source_end: u32,
    /// The word after the block's leading variables or phis.
    prologue_end: u32,
    /// The word after the last instruction noted as misplaced, so that a run of them is reported
    /// once.
    fault_end: u32,
    /// The last block after which code stood outside any block.
    strayed_after: u32,
    has_definitions: bool,
    /// The last graph instruction, while a graph is open.
    graph_step: Option<u16>,
}

/// The instruction being placed. It fits in a register.
#[derive(Clone, Copy)]
pub(crate) struct Here {
    pub(super) opcode: u16,
    pub(super) at: u32,
    words: u16,
}

impl Here {
    #[inline(always)]
    pub(super) fn new(opcode: u16, inst: &[u32], at: u32) -> Self {
        Here { opcode, at, words: inst.len() as u16 }
    }

    #[inline(always)]
    fn end(self) -> u32 {
        self.at + u32::from(self.words)
    }
}

/// Where an instruction of [`Section::Either`] may stand.
#[derive(Clone, Copy)]
struct Freedom {
    among_globals: bool,
    between_functions: bool,
    in_functions: bool,
    needs_block: bool,
    /// Whether variables and phis may still follow it.
    keeps_prologue: bool,
}

impl Freedom {
    const OF_VALUE: Freedom = Freedom {
        among_globals: true,
        between_functions: false,
        in_functions: true,
        needs_block: true,
        keeps_prologue: false,
    };
    const OF_LINE: Freedom = Freedom {
        between_functions: true,
        needs_block: false,
        keeps_prologue: true,
        ..Self::OF_VALUE
    };

    #[inline(always)]
    fn of_extended(set: InstructionSet, number: u32) -> Self {
        if !set.is_debug_info() {
            let is_free = set.is_non_semantic();
            return Freedom {
                among_globals: is_free,
                between_functions: is_free,
                ..Self::OF_VALUE
            };
        }

        let is_local = is_local_debug_instruction(set, number);
        Freedom {
            among_globals: !is_local,
            between_functions: false,
            in_functions: is_local,
            needs_block: false,
            keeps_prologue: set != InstructionSet::ShaderDebugInfo,
        }
    }
}

impl Layout {
    pub(super) fn new() -> Self {
        Layout { block: GLOBAL_BLOCK, ..Layout::default() }
    }

    /// Whether an instruction of a section is in place, and needs no more thought: most are.
    #[inline(always)]
    pub(super) fn is_unchanged_by(&self, opcode: u16, section: Section) -> bool {
        use Section::*;
        match section {
            Block => self.state == State::InBlock,
            Sources if matches!(opcode, op::Source | op::SourceContinued) => false,
            Capabilities | Extensions | Sources | Names | Processes | Annotations | Globals => {
                self.state == State::Outside && section == self.section
            }
            _ => false,
        }
    }

    #[inline(always)]
    pub(super) fn place(&mut self, m: &mut Module<'_>, here: Here, inst: &[u32], section: Section) {
        match section {
            Section::Unknown => {}
            _ if section == Section::Graphs || self.section == Section::Graphs => {
                self.place_in_graphs(m, here)
            }
            Section::Block => self.require_block(m, here),
            Section::Structure => self.place_in_function(m, here),
            Section::Either => self.place_either(m, here, inst),
            _ => self.enter(m, here, section),
        }
    }

    pub(super) fn finish(&mut self, m: &mut Module<'_>) {
        let open_function = m.index.functions.last().filter(|_| self.state != State::Outside);
        let flaws = [
            open_function
                .map(|function| (Place::instruction(function.words.start), Flaw::UnendedFunction)),
            self.graph_step.map(|_| (Place::MODULE, Flaw::UnendedGraph)),
            (m.index.features.memory_model_at == 0).then_some((Place::MODULE, Flaw::NoMemoryModel)),
        ];
        if m.is_whole() {
            m.index.flaws.extend(flaws.into_iter().flatten());
        }

        if self.state != State::Outside {
            self.close_function(m, m.index.end, true);
        }
    }

    /// Notes a misplaced instruction, unless it only continues a run of them.
    #[cold]
    fn misplaced(&mut self, m: &mut Module<'_>, here: Here, why: Misplacement) {
        if std::mem::replace(&mut self.fault_end, here.end()) != here.at {
            m.index.flaws.push((Place::instruction(here.at), Flaw::Misplaced(why)));
        }
    }

    /// Goes on to a section of the module, or stays in it.
    fn enter(&mut self, m: &mut Module<'_>, here: Here, section: Section) {
        if self.state != State::Outside {
            self.misplaced(m, here, InFunction(section));
        } else if section != self.section {
            if section < self.section {
                self.misplaced(m, here, After(self.section, self.section_start));
            }
            self.section = section;
            self.section_start = here.at;
        } else if matches!(section, Section::MemoryModel | Section::AddressingMode) {
            self.misplaced(m, here, Repeated);
        }

        if matches!(here.opcode, op::Source | op::SourceContinued) {
            let follows_source = std::mem::replace(&mut self.source_end, here.end()) == here.at;
            if here.opcode == op::SourceContinued && !follows_source {
                self.misplaced(m, here, LoneContinuation);
            }
        }
    }

    #[inline(always)]
    fn require_block(&mut self, m: &mut Module<'_>, here: Here) {
        if self.state != State::InBlock {
            self.note_outside_block(m, here);
        }
    }

    #[cold]
    fn note_outside_block(&mut self, m: &mut Module<'_>, here: Here) {
        let why = match self.state {
            State::Outside => return self.misplaced(m, here, CodeOutsideFunction),
            State::Parameters => CodeBeforeLabel,
            _ => CodeAfterTerminator,
        };

        // One missing label leaves all of its block's code outside.
        if std::mem::replace(&mut self.strayed_after, self.block) != self.block {
            self.misplaced(m, here, why);
        }
        self.spoil_function(m);
    }

    fn spoil_function(&self, m: &mut Module<'_>) {
        if let Some(function) = m.index.functions.last_mut() {
            function.is_malformed = true;
        }
    }

    #[inline(always)]
    fn place_either(&mut self, m: &mut Module<'_>, here: Here, inst: &[u32]) {
        let freedom = match (here.opcode, inst) {
            (op::Line | op::NoLine, _) => Freedom::OF_LINE,
            (op::ExtInst | op::ExtInstWithForwardRefsKHR, &[_, _, _, set, number, ..]) => {
                let Some(set) = m.index.imported_set(Id(set)) else {
                    return;
                };
                Freedom::of_extended(set, number)
            }
            _ => Freedom::OF_VALUE,
        };

        if self.state == State::Outside {
            return self.place_outside_functions(m, here, freedom);
        }
        if !freedom.in_functions {
            return self.misplaced(m, here, DebugInfoInFunction);
        }
        if freedom.needs_block {
            self.require_block(m, here);
        }

        let keeps_prologue = freedom.keeps_prologue || here.opcode == op::UntypedVariableKHR;
        if here.opcode == op::Variable {
            self.place_in_prologue(m, here);
        } else if keeps_prologue && self.prologue_end == here.at {
            self.prologue_end = here.end();
        }
    }

    #[inline(always)]
    fn place_outside_functions(&mut self, m: &mut Module<'_>, here: Here, freedom: Freedom) {
        match freedom {
            Freedom { among_globals: true, .. } if self.section == Section::Globals => {}
            Freedom { among_globals: true, .. } if self.section < Section::Globals => {
                self.enter(m, here, Section::Globals)
            }
            Freedom { between_functions: true, .. } => {}
            Freedom { among_globals: true, .. } => self.misplaced(m, here, AfterFunctions),
            _ => self.require_block(m, here),
        }
    }

    /// Variables open a function's first block, and phis any other.
    #[inline(always)]
    fn place_in_prologue(&mut self, m: &mut Module<'_>, here: Here) {
        let is_variable = here.opcode == op::Variable;
        let is_first_block = self.function_block + 1 == self.block;
        if self.prologue_end == here.at && is_first_block == is_variable {
            self.prologue_end = here.end();
        } else if self.state == State::InBlock {
            self.misplaced(m, here, if is_variable { LateVariable } else { LatePhi });
        }
    }

    #[inline(always)]
    fn place_in_function(&mut self, m: &mut Module<'_>, here: Here) {
        match (here.opcode, self.state) {
            (op::Function, State::Outside) => self.open_function(m, here),
            (op::FunctionParameter, State::Parameters) => m.index.parameters.push(here.at),
            (op::Label, State::Parameters | State::BetweenBlocks) => {
                self.open_block(m, Block { label: here.at, ..Block::default() });
                self.state = State::InBlock;
                self.prologue_end = here.end();
                self.has_definitions = true;
            }
            (op::FunctionEnd, State::BetweenBlocks) => self.close_function(m, here.end(), false),
            (op::FunctionEnd, State::Parameters) => {
                if self.has_definitions {
                    self.misplaced(m, here, DeclarationAfterDefinitions);
                }
                self.close_function(m, here.end(), false);
            }
            (op::Function | op::FunctionParameter | op::Label | op::FunctionEnd, _) => {
                self.recover(m, here)
            }
            (_, State::InBlock) => self.place_in_block(m, here),
            _ => self.note_outside_block(m, here),
        }
    }

    /// Notes a function's or a block's boundary that is out of place, and carries on as the author
    /// likely meant.
    #[cold]
    #[inline(never)]
    fn recover(&mut self, m: &mut Module<'_>, here: Here) {
        match (here.opcode, self.state) {
            (op::Function, _) => {
                self.misplaced(m, here, NestedFunction);
                self.close_function(m, here.at, true);
                self.open_function(m, here);
            }
            (op::FunctionEnd, State::Outside) => self.misplaced(m, here, LoneFunctionEnd),
            (_, State::Outside) => {
                self.misplaced(m, here, BoundaryOutsideFunction);
                self.open_function(m, here);
                self.spoil_function(m);
                self.place_in_function(m, here);
            }
            (op::FunctionParameter, _) => self.misplaced(m, here, LateParameter),
            _ => {
                self.misplaced(m, here, UnendedBlock(m.index.blocks[self.block as usize].label));
                self.spoil_function(m);
                self.state = State::BetweenBlocks;
                self.place_in_function(m, here);
            }
        }
    }

    #[inline(always)]
    fn place_in_block(&mut self, m: &mut Module<'_>, here: Here) {
        match here.opcode {
            op::FunctionCall | op::SetMeshOutputsEXT => return,
            op::Phi => return self.place_in_prologue(m, here),
            _ => {}
        }

        let block = &mut m.index.blocks[self.block as usize];
        let merge = block.merge;
        if matches!(here.opcode, op::SelectionMerge | op::LoopMerge) {
            block.merge = here.at;
        } else {
            block.terminator = here.at;
            self.state = State::BetweenBlocks;
        }

        if merge != 0 {
            let first = m.words[merge as usize];
            let other_branch = if first as u16 == op::LoopMerge { op::Branch } else { op::Switch };
            let is_adjacent = merge + (first >> 16) == here.at;
            if !(is_adjacent && [op::BranchConditional, other_branch].contains(&here.opcode)) {
                m.index.flaws.push((Place::instruction(merge), Flaw::StrayMerge));
            }
        }
    }

    #[inline(always)]
    fn open_block(&mut self, m: &mut Module<'_>, block: Block) {
        self.block = m.index.blocks.len() as u32;
        m.index.blocks.push(block);
    }

    fn open_function(&mut self, m: &mut Module<'_>, here: Here) {
        self.enter(m, here, Section::Functions);
        self.open_block(m, Block::default());
        self.function_block = self.block;
        self.state = State::Parameters;

        let calls = m.index.calls.call_count();
        let parameters = m.index.parameters.len() as u32;
        m.index.functions.push(Function {
            words: here.at..here.at,
            blocks: self.block..self.block,
            parameters: parameters..parameters,
            calls: calls..calls,
            ..Function::default()
        });
    }

    fn close_function(&mut self, m: &mut Module<'_>, end: u32, is_malformed: bool) {
        let index = &mut m.index;
        if let Some(function) = index.functions.last_mut() {
            function.words.end = end;
            function.blocks.end = index.blocks.len() as u32;
            function.parameters.end = index.parameters.len() as u32;
            function.calls.end = index.calls.call_count();
            function.is_malformed |= is_malformed;
        }
        self.state = State::Outside;
        self.block = GLOBAL_BLOCK;
    }

    /// SPV_ARM_graph: a graph is `OpGraphARM`, its inputs, its body, its outputs and
    /// `OpGraphEndARM`.
    #[cold]
    fn place_in_graphs(&mut self, m: &mut Module<'_>, here: Here) {
        if self.section != Section::Graphs {
            self.enter(m, here, Section::Graphs);
            if self.section != Section::Graphs {
                return;
            }
        }

        let is_non_semantic =
            m.inst(here.at).extended().is_some_and(|(set, _)| set.is_non_semantic());
        let fault = match (here.opcode, self.graph_step) {
            (op::GraphEntryPointARM | op::GraphARM, Some(_)) => Some(InsideGraph),
            (op::GraphEntryPointARM, None) => return,
            (op::GraphARM, None)
            | (op::GraphInputARM, Some(op::GraphARM | op::GraphInputARM))
            | (op::GraphSetOutputARM, Some(_))
            | (op::GraphEndARM, Some(op::GraphSetOutputARM)) => None,
            (op::GraphInputARM, _) => Some(LateGraphInput),
            (op::GraphEndARM, _) => Some(GraphWithoutOutputs),
            (op::ExtInst, _) if is_non_semantic => return,
            (op::ExtInst | op::CompositeExtract, Some(op::GraphSetOutputARM)) => {
                Some(AfterGraphOutputs)
            }
            (op::ExtInst | op::CompositeExtract, Some(_)) => None,
            (op::ExtInst | op::CompositeExtract | op::GraphSetOutputARM, None) => {
                Some(OutsideGraph)
            }
            _ => Some(AmongGraphs),
        };

        match fault {
            Some(why) => self.misplaced(m, here, why),
            None => self.graph_step = Some(here.opcode),
        }
        if here.opcode == op::GraphEndARM {
            self.graph_step = None;
            m.index.graph_ends.push(here.at);
        }
    }
}

/// Whether a debug instruction belongs in a function. The three sets give the first four the same
/// numbers.
fn is_local_debug_instruction(set: InstructionSet, number: u32) -> bool {
    use {debug_info as common, shader_debug_info as shader};
    match number {
        common::DebugScope | common::DebugNoScope | common::DebugDeclare | common::DebugValue => {
            true
        }
        shader::DebugLine | shader::DebugNoLine | shader::DebugFunctionDefinition => {
            set == InstructionSet::ShaderDebugInfo
        }
        _ => false,
    }
}
