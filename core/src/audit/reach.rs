//! Warnings that follow from the routes: what cannot be reached, what cannot be left, and where the world ends.

use glam::Vec3;

use super::{
    Fault, Finding, jump_height,
    placement::{all_spawns, is_buried},
    source_of, wiring,
};
use crate::{
    agents::{Graph, Place, floor_below},
    formats::MapEntity,
    level::{Level, Spawn, is_present, spawn_points},
    math::MAP_UNITS_PER_METRE,
    scene::Stage,
    simulation::Routes,
};

/// The most separate groups of spawn points that are compared to find the main one.
const MOST_GROUPS: usize = 32;
/// The most items that are looked for.
const MOST_ITEMS: usize = 10_000;
/// Metres to each side at which the game lets a player's centre pick an item up.
const PICK_UP: f32 = 44.0 / MAP_UNITS_PER_METRE;
/// Metres within which leaks count as one.
const SAME_LEAK: f32 = 20.0;
/// Metres within which items are out of reach for the same cause.
const SAME_ITEMS: f32 = 5.0;
/// A ledge whose only way out is a deadly fall is not reported, up to this many square metres.
const LEDGE: f32 = 8.0;

/// Items with a `targetname` are left out: another entity gives them, and they are often walled in.
pub(super) fn items(level: &Level) -> impl Iterator<Item = &MapEntity> {
    level.entities().iter().filter(|entity| {
        let is_item = ["item_", "weapon_", "ammo_", "holdable_"].iter().any(|kind| entity.class().starts_with(kind));
        is_item && entity.class() != "item_botroam" && is_present(entity) && entity.get("targetname").is_none()
    })
}

/// All that the level's usual character can reach from its spawn points, those of teams included.
pub(super) struct Survey {
    routes: Routes<'static>,
    start: Vec3,
    pub graph: Graph,
}

impl Survey {
    pub fn of(stage: &Stage) -> Self {
        let teams = spawn_points(stage.level().entities()).filter(|(entity, _)| entity.class().starts_with("team_"));
        let starts =
            Vec::from_iter(stage.spawns().iter().copied().chain(teams.map(|team| team.1)).map(|spawn| spawn.at));
        let mut routes = stage.routes(stage.usual_character());
        Self { graph: routes.graph(&starts), routes, start: starts[0] }
    }

    /// Makes each leap again, and tells where the body's centre is in each tick.
    pub fn replay_leaps(&mut self, visit: impl FnMut(Vec3)) {
        self.routes.replay_leaps(self.start, &self.graph, visit);
    }
}

pub(super) fn check(stage: &Stage, survey: &mut Survey, found: &mut Vec<Finding>) {
    if !survey.graph.complete {
        let message = "the level is too large to survey in full, so what can be reached is not checked";
        return found.push(Finding::general(Fault::Untidy, message));
    }
    unreached_items(stage, survey, found);
    wiring::unreached_triggers(stage, survey, found);
    let routes = &survey.graph;
    spawns(stage, routes, found);
    pits(routes, &routes.leading_to(routes.starts.iter().flatten().copied()), found);

    let mut leaks: Vec<Vec3> = Vec::new();
    for &(_, feet) in &routes.leaks {
        if leaks.iter().all(|leak| leak.distance(feet) > SAME_LEAK) {
            leaks.push(feet);
            found.push(Finding::new(
                Fault::Leak,
                feet,
                "a step from here falls out of the world, and meets no hurt volume",
            ));
        }
    }
}

/// Each is compared with the largest group of spawn points that can all reach one another.
fn spawns(stage: &Stage, routes: &Graph, found: &mut Vec<Finding>) {
    let starts = &routes.starts[..stage.spawns().len()];
    let mut ungrouped: Vec<u32> = starts.iter().flatten().copied().collect();
    let mut main = (0, Vec::new(), Vec::new());
    for _ in 0..MOST_GROUPS {
        let Some(&first) = ungrouped.first().filter(|_| ungrouped.len() > main.0) else { break };
        let (reached, leads, before) = (routes.reached_from([first]), routes.leading_to([first]), ungrouped.len());
        ungrouped.retain(|&node| !(reached[node as usize] && leads[node as usize]));
        if before - ungrouped.len() > main.0 {
            main = (before - ungrouped.len(), reached, leads);
        }
    }
    let (sources, mut parts) = (all_spawns(stage), Vec::new());
    for (&spawn, start) in stage.spawns().iter().zip(starts) {
        let message = match start.map(|node| (main.1[node as usize], main.2[node as usize])) {
            Some((true, true)) => continue,
            _ if is_buried(stage, spawn.at) => continue,
            None => "whoever starts at this spawn point dies, or never comes to rest",
            Some((false, true)) => "this spawn point cannot be reached from the others",
            Some((true, false)) => "the other spawn points cannot be reached from this one",
            Some((false, false)) => "there is no way between this spawn point and the others",
        };
        let same_part = |(part, _): &&mut (Vec<bool>, Vec<Finding>)| {
            start.is_some_and(|node| part.get(node as usize) == Some(&true))
        };
        let source = sources.iter().find(|(_, at, _)| *at == spawn.at).and_then(|(.., source)| source.clone());
        let finding =
            Finding { view: start.and(Some(spawn)), ..Finding::new(Fault::UnreachableSpawn, spawn.at, message) }
                .of(source);
        match parts.iter_mut().find(same_part) {
            Some((_, findings)) => findings.push(finding),
            None => {
                let ways = start
                    .filter(|_| parts.len() < MOST_GROUPS)
                    .map(|node| (routes.reached_from([node]), routes.leading_to([node])));
                let part =
                    ways.iter().flat_map(|(to, back)| to.iter().zip(back).map(|(to, back)| *to && *back)).collect();
                parts.push((part, vec![finding]));
            }
        }
    }
    found.extend(parts.into_iter().map(|(_, findings)| as_one(findings, "more spawn points there")));
}

/// Merges findings that have one cause into the first, with a count of the others.
fn as_one(mut findings: Vec<Finding>, others: &str) -> Finding {
    let (more, mut first) = (findings.len() - 1, findings.swap_remove(0));
    if more > 0 {
        first.message += &format!(
            "; the same goes for {more} {}",
            if more == 1 { others.replacen("s ", " ", 1) } else { others.to_owned() }
        );
    }
    first
}

fn unreached_items(stage: &Stage, survey: &mut Survey, found: &mut Vec<Finding>) {
    let body = stage.usual_character();
    let jump = jump_height(body);
    let mut missed = Vec::new();
    for item in items(stage.level()).take(MOST_ITEMS) {
        let hangs = item.number("spawnflags").is_some_and(|flags| flags as u32 & 1 != 0);
        let at = if hangs { item.origin() } else { floor_below(stage.level(), body, item.origin()) };
        let is_near = |place: &Place| {
            let offset = at - at.clamp(place.bounds.min, place.bounds.max);
            offset.with_y(0.0).abs().max_element() < PICK_UP + survey.graph.fringe
                && (-PICK_UP..body.height + jump).contains(&offset.y)
        };
        if !survey.graph.places.iter().any(is_near) {
            missed.push((item, at));
        }
    }
    if !missed.is_empty() {
        survey.replay_leaps(|centre| missed.retain(|(_, at)| (*at - centre).abs().max_element() > PICK_UP));
    }
    let mut clusters: Vec<Vec<Finding>> = Vec::new();
    for (item, at) in missed {
        let finding = Finding::new(Fault::UnreachableItem, at, format!("no route was found to {}", item.class()));
        let finding = finding.of(source_of(stage.level(), item));
        let is_near = |other: &Finding| other.at.is_some_and(|other| other.distance(at) < SAME_ITEMS);
        match clusters.iter_mut().find(|cluster| cluster.iter().any(is_near)) {
            Some(cluster) => cluster.push(finding),
            None => clusters.push(vec![finding]),
        }
    }
    found.extend(clusters.into_iter().map(|cluster| as_one(cluster, "more items near it")));
}

/// One finding for each connected set of places that are not `free`, at its lowest.
fn pits(routes: &Graph, free: &[bool], found: &mut Vec<Finding>) {
    let is_trap = |node: u32| !free[node as usize];
    let inner = routes.ends.iter().copied().filter(|ends| ends.iter().all(|&node| is_trap(node)));
    let mut ends: Vec<[u32; 2]> = inner.flat_map(|[from, to]| [[from, to], [to, from]]).collect();
    ends.sort_unstable();
    let (mut seen, deadly) = (
        vec![false; free.len()],
        routes.leading_to(routes.leaks.iter().map(|leak| leak.0).chain(routes.perils.clone())),
    );
    for first in (0..free.len() as u32).filter(|&node| is_trap(node)) {
        let (mut open, mut places, mut ends_life) = (vec![first], Vec::new(), true);
        while let Some(node) = open.pop() {
            if !std::mem::replace(&mut seen[node as usize], true) {
                places.push(&routes.places[node as usize]);
                ends_life &= deadly[node as usize];
                let beside = &ends[ends.partition_point(|link| link[0] < node)..];
                open.extend(beside.iter().take_while(|link| link[0] == node).map(|link| link[1]));
            }
        }
        let area = places.iter().map(|place| place.area).sum::<f32>().ceil();
        if let Some(at) = places
            .iter()
            .map(|place| place.feet)
            .min_by(|a, b| a.y.total_cmp(&b.y))
            .filter(|_| !ends_life || area > LEDGE)
        {
            let but = if ends_life { ", but for dying" } else { "" };
            let message = format!("no way out was found from this pit, of about {area:.0} square metres{but}");
            found.push(Finding { view: Some(Spawn { at, yaw: 0.0 }), ..Finding::new(Fault::Pit, at, message) });
        }
    }
}
