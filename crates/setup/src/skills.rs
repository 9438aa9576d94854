//! The skills, which are the plugin's own files.

use crate::Obstacle;

macro_rules! skill {
    ($name:literal) => {
        ($name, include_str!(concat!("../../../plugin/skills/", $name, "/SKILL.md")))
    };
}

/// Each skill's name and text.
pub(crate) const SKILLS: &[(&str, &str)] = &[
    // One line for each folder in plugin/skills.
    skill!("owed"),
    skill!("owed-plan"),
    skill!("owed-vet"),
];

/// Tells our copy from a skill of the person's that has the same name.
const MARK: &str = "<!-- `owed setup` replaces and removes any file that has this line. -->";

/// The file's new text. With no `skill`, ours is removed.
pub(crate) fn edit(text: &str, skill: Option<&str>) -> Result<String, Obstacle> {
    match (text.is_empty() || text.contains(MARK), skill) {
        (true, Some(skill)) => Ok(format!("{skill}\n{MARK}\n")),
        (true, None) => Ok(String::new()),
        (false, Some(_)) => Err(Obstacle::ForeignSkill),
        (false, None) => Ok(text.to_owned()),
    }
}
