//! Headers dominate what they declare, and each loop goes round in one place.

use shadevet_graph::{Edge, NONE};

use super::structure::{BACK_EDGE, CONSTRUCT_EXIT, HEADER_DOMINANCE, Judge};
use crate::analysis::control_flow::Role;
use crate::limits::BYPASSED_HEADERS;
use crate::validate::Bypass;
use crate::validate::prelude::*;

impl Judge<'_> {
    #[inline]
    pub(super) fn check_header(&mut self, header: u32) -> Checked {
        let role = self.role(header);
        if !role.is_header() {
            return Ok(());
        }

        let has_cases = role.is_switch && !role.is_loop();
        let mut declared = self
            .graph
            .outgoing(header)
            .iter()
            .filter(|edge| has_cases || !edge.is_branch())
            .map(|edge| edge.to);
        let is_dominated = |to: u32| {
            self.constructs.tree.immediate_dominator(to) == header
                || (to == header && to == role.continue_target)
        };
        match declared.find(|&to| !is_dominated(to)) {
            Some(to) => self.report_header(header, to),
            None => Ok(()),
        }
    }

    #[cold]
    fn report_header(&mut self, header: u32, to: u32) -> Checked {
        let role = self.role(header);
        let blocks = self.blocks;
        let part = match to {
            _ if to == role.merge => "merge block",
            _ if to == role.continue_target => "continue target",
            _ => "case",
        };

        let inside = header + 1..=role.merge.max(to);
        let is_searched = self.bypassed.len() < BYPASSED_HEADERS && inside.contains(&to);
        let path = is_searched.then(|| self.flow.path_avoiding(header, to));
        if is_searched {
            self.bypassed.push(blocks.first + header..=blocks.first + inside.end() - 1);
        }
        let path = path.flatten().unwrap_or_default();
        let bypass =
            Bypass { avoided: blocks.first + header, target: blocks.first + to, stray: None };

        if let Some(&[from, entered]) = path
            .array_windows()
            .find(|[from, next]| !inside.contains(from) && inside.contains(next))
        {
            let fault = format_args!(
                "branches to {}, so the {part} {} is reached without passing its header {}",
                blocks.id(entered),
                blocks.id(to),
                blocks.id(header)
            );
            let draft =
                self.at_branch(from, entered, HEADER_DOMINANCE.once(blocks.first + from), fault);
            let stray = Some([from, entered].map(|block| blocks.first + block));
            self.cx.findings.note_bypass(draft, Bypass { stray, ..bypass });
            return draft
                .related(blocks.merge(header), "the header declares it here")
                .related(blocks.label(to), part)
                .if_kept(|draft| draft.note(self.describe_path(&path)))
                .help(
                    "a construct is entered only through its header, and has a merge block of \
                     its own",
                )
                .stop();
        }

        let is_overlooked = to == 0
            && role.continue_target == 0
            && quirks::passes_for_a_loop(self.graph, self.constructs, header, &self.never_ends);
        let draft = report!(
            self.cx,
            blocks.merge(header),
            HEADER_DOMINANCE.overlooked_if(is_overlooked, &quirks::ENTRY_AS_CONTINUE_TARGET),
            "header {} does not strictly dominate its {part} {}",
            blocks.id(header),
            blocks.id(to)
        )
        .related(blocks.label(header), "the header")
        .related(blocks.label(to), "this can be reached without passing the header");
        self.cx.findings.note_bypass(draft, bypass);
        draft.if_kept(|draft| self.show_rival(draft, header, to)).stop()
    }

    /// Points at another header that declares the same block.
    fn show_rival<'f>(&self, draft: Draft<'f>, header: u32, declared: u32) -> Draft<'f> {
        let mut claims = self.graph.incoming(declared).filter(|edge| !edge.is_branch());
        let Some(rival) = claims.find(|edge| edge.from != header) else { return draft };
        draft
            .related(self.blocks.merge(rival.from), "this claims the same block")
            .help("give each construct a merge block and a continue target of its own")
    }

    fn describe_path(&self, path: &[u32]) -> String {
        const SHOWN: usize = 12;
        let hidden = path.len().saturating_sub(SHOWN);
        let steps: Vec<String> =
            path[hidden..].iter().map(|&block| self.blocks.id(block).to_string()).collect();
        format!(
            "the path that bypasses the header: {}{}",
            if hidden > 0 { "... -> " } else { "" },
            steps.join(" -> ")
        )
    }

    pub(super) fn find_back_edges(&mut self) -> Checked {
        let constructs = self.constructs;
        let is_back = |edge: &&Edge| {
            edge.is_branch()
                && constructs.is_reached(edge.from)
                && constructs.tree.is_back_edge(edge.from, edge.to)
        };
        let graph = self.graph;
        let mut add = |edge: &Edge| self.add_back_edge(edge.from, edge.to);
        if constructs.tree.is_in_block_order() {
            graph.backward_edges().filter(is_back).map(&mut add).fold(Ok(()), Result::and)
        } else {
            graph.edges().iter().filter(is_back).map(add).fold(Ok(()), Result::and)
        }
    }

    fn check_back_edge(&self, block: u32, header: u32) -> Checked {
        if self.role(header).is_loop() {
            return Ok(());
        }
        // A jump into a loop makes one of its forward branches look like a back edge.
        if self.bypassed.iter().any(|blocks| blocks.contains(&(self.blocks.first + header)))
            && block < header
        {
            return Err(Stop);
        }
        let fault =
            format_args!("branches back to {}, which is not a loop header", self.blocks.id(header));
        self.at_branch(block, header, &BACK_EDGE, fault)
            .help("declare the loop with OpLoopMerge")
            .stop()
    }

    fn add_back_edge(&mut self, block: u32, header: u32) -> Checked {
        self.check_back_edge(block, header)?;
        let other = std::mem::replace(&mut self.marks[header as usize].back_edge, block);
        if other == NONE {
            return Ok(());
        }

        let fault = format_args!("is a second back edge to loop header {}", self.blocks.id(header));
        self.at_branch(block, header, &BACK_EDGE, fault)
            .help("branch to the loop's continue target, and go back only from there")
            .related(self.blocks.terminator(other), "the other back edge")
            .related(self.blocks.merge(header), "the loop is declared here")
            .stop()
    }

    pub(super) fn check_loop(&self, header: u32) -> Checked {
        let Role { merge, continue_target, .. } = self.role(header);
        if continue_target == NONE {
            return Ok(());
        }
        let blocks = self.blocks;
        let last = self.marks[header as usize].back_edge;
        if last == NONE {
            return report!(
                self.cx,
                blocks.merge(header),
                BACK_EDGE,
                "no block branches back to loop header {}",
                blocks.id(header)
            )
            .related(blocks.label(header), "the header")
            .stop();
        }

        let is_in_place = if continue_target == header {
            last == header
        } else {
            self.constructs.tree.dominates(continue_target, last)
        };
        if !is_in_place {
            let fault = format_args!(
                "branches back to {}, but is not the end of the continue construct at {}",
                blocks.id(header),
                blocks.id(continue_target)
            );
            let declared = blocks.merge(header).view::<view::LoopMerge<'_>>().continue_target;
            return self
                .at_branch(last, header, &BACK_EDGE, fault)
                .related(declared, "the loop's continue target")
                .stop();
        }

        let Some(to) = self.graph.successors(last).find(|to| ![header, merge].contains(to)) else {
            return Ok(());
        };
        let fault = format_args!(
            "ends the loop at {}, so it may go only to that header or its merge block {}, not to \
             {}",
            blocks.id(header),
            blocks.id(merge),
            blocks.id(to)
        );
        self.at_branch(last, to, &CONSTRUCT_EXIT, fault)
            .related(blocks.merge(header), "the loop is declared here")
            .stop()
    }

    /// Unreachable blocks are in no construct, but their loops too must be declared. The search
    /// starts from the blocks that nothing leads to, and then from any that are left.
    pub(super) fn check_unreachable(&mut self, path: &mut Vec<(u32, usize)>) -> Checked {
        let Judge { graph, constructs, blocks, .. } = *self;
        let unreached = (0..blocks.count()).filter(|&block| !constructs.is_reached(block));
        if constructs.tree.order().len() == graph.blocks() {
            return Ok(());
        }

        let is_entered = |role: Role| role.is_loop() && constructs.is_reached(role.continue_target);
        if let Some(header) = unreached.clone().find(|&block| is_entered(self.role(block))) {
            let view::LoopMerge { continue_target, .. } = blocks.merge(header).view();
            return report!(
                self.cx,
                continue_target,
                HEADER_DOMINANCE,
                "the continue target of loop header {} is reached, but the header is not",
                blocks.id(header)
            )
            .stop();
        }

        let roots = unreached.clone().filter(|&block| graph.incoming(block).next().is_none());
        roots.chain(unreached).try_for_each(|root| self.search_for_cycles(root, path))
    }

    fn search_for_cycles(&mut self, root: u32, path: &mut Vec<(u32, usize)>) -> Checked {
        path.clear();
        let mut next = Some(root);
        loop {
            if let Some(block) = next.filter(|&block| {
                !self.constructs.is_reached(block)
                    && self.marks[block as usize].is_on_path.is_none()
            }) {
                self.marks[block as usize].is_on_path = Some(true);
                path.push((block, 0));
            }
            let Some((block, followed)) = path.last_mut() else { return Ok(()) };
            let edge = self.graph.outgoing(*block).get(*followed);
            next = edge.map(|edge| edge.to);
            *followed += 1;

            match edge {
                Some(edge)
                    if edge.is_branch()
                        && self.marks[edge.to as usize].is_on_path == Some(true) =>
                {
                    self.check_back_edge(edge.from, edge.to)?
                }
                Some(_) => {}
                None => {
                    self.marks[*block as usize].is_on_path = Some(false);
                    path.pop();
                }
            }
        }
    }
}
