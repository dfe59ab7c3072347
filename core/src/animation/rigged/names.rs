//! The words in the names of clips and bones, and what each clip is for.

use serde::{Deserialize, Serialize};

/// What a clip is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[non_exhaustive]
#[expect(missing_docs, reason = "they are named as the movements are")]
pub enum Role {
    Idle,
    Walk,
    Run,
    Sprint,
    Back,
    /// Stepping sideways.
    Left,
    Right,
    /// Crouched and still.
    Crouch,
    CrouchWalk,
    /// Leaving the ground, or a whole jump.
    Jump,
    Fall,
    Land,
    Swim,
    Climb,
    Dash,
    Flip,
    WallSlide,
    Mantle,
}

/// Words that say nothing of what a clip shows.
const FILLERS: &str = "a anim animation armature com cycle default forward forwards fwd in inplace layer mf mixamo mm \
                       normal place rm root take";
/// Words that make a clip another one, unless its role's own name has them.
const DISTINCT: &str = "aim attack back block climb crawl crouch dash dead death die dodge double down end fall flip \
                        hit jump kick land left lie mantle punch reload right roll run shoot sit sleep slide sprint \
                        start stop strafe swim to turn up walk wall";

impl Role {
    pub(super) const ALL: [Self; 18] = {
        use Role::*;
        [
            Idle, Walk, Run, Sprint, Back, Left, Right, Crouch, CrouchWalk, Jump, Fall, Land, Swim, Climb, Dash, Flip,
            WallSlide, Mantle,
        ]
    };

    /// The sets of words that name it, the best first.
    fn names(self) -> &'static str {
        match self {
            Self::Idle => "idle,stand,breathe,survey,wait,rest,static",
            Self::Walk => "walk,move",
            Self::Run => "run,gallop",
            Self::Sprint => "sprint,fast run",
            Self::Back => "walk back,run back,back",
            Self::Left => "run strafe left,strafe left,run left,walk strafe left,walk left",
            Self::Right => "run strafe right,strafe right,run right,walk strafe right,walk right",
            Self::Crouch => "crouch idle,crouch",
            Self::CrouchWalk => "crouch walk,crouch run,sneak",
            Self::Jump => "jump start,jump,jump up,leap,run jump",
            Self::Fall => "fall,fall idle,jump idle,jump loop,jump fall,jump down,air,fly",
            Self::Land => "land,jump land,jump end,fall land,fall to land",
            Self::Swim => "swim,swim idle,tread water",
            Self::Climb => "climb ladder,climb up ladder,ladder,climb,climb up",
            Self::Dash => "dash,dodge,roll",
            Self::Flip => "flip,double jump,somersault",
            Self::WallSlide => "wall slide,wall hang,wall",
            Self::Mantle => "mantle,ledge climb,ledge climb up,vault",
        }
    }

    /// What serves when a model has no clip for it, the nearest first.
    pub(super) fn stand_ins(self) -> &'static [Self] {
        use Role::*;
        match self {
            Idle | Land => &[],
            Walk => &[Run, Sprint],
            Run => &[Sprint, Walk],
            Sprint => &[Run, Walk],
            Back | CrouchWalk | Swim | Climb => &[Walk, Run, Sprint],
            Left | Right => &[Run, Walk, Sprint],
            Crouch => &[Idle],
            Jump => &[Fall, Run, Sprint, Walk],
            Fall => &[Jump, Run, Sprint, Walk],
            Dash => &[Sprint, Run, Walk],
            Flip | WallSlide | Mantle => &[Jump, Fall, Run, Sprint, Walk],
        }
    }
}

/// The words of a name in lower case, without numbers. They end at what is no letter, and where the case changes.
pub(super) fn words(name: &str) -> Vec<String> {
    let (letters, mut words): (Vec<char>, Vec<String>) = (name.chars().collect(), Vec::new());
    for (at, letter) in letters.iter().enumerate().filter(|(_, letter)| letter.is_alphabetic()) {
        let before = at.checked_sub(1).map_or(' ', |before| letters[before]);
        let leads = before.is_lowercase() || letters.get(at + 1).is_some_and(|next| next.is_lowercase());
        if !before.is_alphabetic() || letter.is_uppercase() && leads {
            words.push(String::new());
        }
        words.last_mut().into_iter().for_each(|word| word.extend(letter.to_lowercase()));
    }
    words
}

/// Whether a word is in a list with spaces between them.
pub(super) fn is_among(word: &str, list: &str) -> bool {
    list.split_ascii_whitespace().any(|known| known == word)
}

/// A bone's name without the rig's, which Mixamo numbers and Maya calls a namespace.
pub(super) fn bare(name: &str) -> &str {
    name.rsplit([':', '|']).next().unwrap_or(name)
}

fn stem(word: &str) -> &str {
    match word {
        "backward" | "backwards" | "bwd" => "back",
        "running" | "jog" | "jogging" => "run",
        "swimming" => "swim",
        "strafing" => "strafe",
        "sliding" => "slide",
        "dodging" => "dodge",
        "breathing" => "breathe",
        "sitting" => "sit",
        "dying" => "die",
        "crouched" | "duck" => "crouch",
        "l" => "left",
        "r" => "right",
        _ => word.strip_suffix("ing").filter(|stem| stem.len() > 2).unwrap_or(word),
    }
}

/// The clip for each role: that whose name has the role's words and the fewest others. Ties go to the first.
pub(super) fn cast<'a>(names: impl Iterator<Item = &'a str>) -> [Option<usize>; Role::ALL.len()] {
    let of = |name| words(name).iter().map(|word| stem(word).to_owned()).filter(|it| !is_among(it, FILLERS)).collect();
    let names: Vec<Vec<String>> = names.map(of).collect();
    Role::ALL.map(|role| {
        let cost = |(rank, wanted): (usize, &str), name: &[String]| {
            let others = || name.iter().filter(|word| !is_among(word, wanted) && *word != "loop");
            let has_all = wanted.split(' ').all(|word| name.iter().any(|own| own == word));
            (has_all && !others().any(|word| is_among(word, DISTINCT))).then(|| rank + 2 * others().count())
        };
        let best = |name: &[String]| role.names().split(',').enumerate().filter_map(|wanted| cost(wanted, name)).min();
        names.iter().enumerate().filter_map(|(clip, name)| Some((best(name)?, clip))).min().map(|(_, clip)| clip)
    })
}

#[cfg(test)]
mod tests {
    use super::{Role::*, *};

    #[test]
    fn clips_are_found_by_the_names_that_tools_give_them() {
        let packs: [&[(&str, Option<Role>)]; 3] = [
            &[
                ("Happy Idle", None),
                ("Idle", Some(Idle)),
                ("Falling Idle", Some(Fall)),
                ("Walking Backwards", Some(Back)),
                ("Left Strafe Walking", Some(Left)),
                ("Armature|Walking", Some(Walk)),
                ("Running", Some(Run)),
                ("Run To Stop", None),
                ("Crouched Walking", Some(CrouchWalk)),
                ("Falling To Landing", Some(Land)),
                ("Sitting Idle", None),
            ],
            &[
                ("MM_Idle", Some(Idle)),
                ("MF_Walk_Fwd", Some(Walk)),
                ("MM_Jog_Bwd", Some(Back)),
                ("Jump_Loop", Some(Fall)),
                ("Jump_Start", Some(Jump)),
                ("Jump_End", Some(Land)),
                ("Sprint_Loop", Some(Sprint)),
            ],
            &[("hero_wallSlide.001", Some(WallSlide)), ("hero_WalkJump", None), ("hero_SWIM", Some(Swim))],
        ];
        for pack in packs {
            let found = cast(pack.iter().map(|clip| clip.0));
            for role in Role::ALL {
                assert_eq!(
                    found[role as usize],
                    pack.iter().position(|clip| clip.1 == Some(role)),
                    "{role:?} in {pack:?}"
                );
            }
        }
    }
}
