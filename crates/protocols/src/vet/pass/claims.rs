//! Selecting, revising and challenging claims.

use super::PassBuilder;
use crate::ground::quotes;
use crate::vet::contract::{Whose, whose};
use crate::vet::judgment::{Certificate, Choice, Path, Quote, Revision, Tags};
use crate::vet::log::{Cause, Fact};
use crate::vet::refusal::{Checked, each, filled, require};
use crate::vet::{
    Challenge, Claim, ClaimId, Deficit, Finding, Judgment, NewClaim, Place, Refusal, Source, TrackedClaim,
};

/// An option is picked with one digit.
const OPTIONS_MAX: usize = 9;

impl PassBuilder<'_> {
    pub(super) fn select(&mut self, new: &NewClaim) -> Checked {
        let source = self.source(&new.source).map_err(|no| no.within("source"))?;
        let is_same = |held: &&TrackedClaim| held.claim.source.quote == source.quote && held.claim.about == new.about;
        if let Some(TrackedClaim { id, .. }) = self.run.claims.iter().find(is_same) {
            let problem = format!("that is already claim {id}; revise it, or say in `about` how this one differs");
            return Err(Refusal::new("source", problem));
        }
        filled("suspicion", &new.suspicion)?;
        new.about.iter().try_for_each(|about| filled("about", about))?;
        each("evidence", &new.evidence, |seen| filled("channel", &seen.channel).and(filled("content", &seen.content)))?;
        check_certificate(&new.certificate)?;
        let parent = new.split_from.as_deref().map(|name| self.claim_named(name).map_err(|no| no.within("split_from")));
        let full = || Refusal::new("source", format_args!("a vetting holds at most {} claims", ClaimId::COUNT_MAX));
        let id = ClaimId::nth(self.run.claims.len()).ok_or_else(full)?;
        let claim = Claim {
            source,
            about: new.about.clone(),
            suspicion: new.suspicion.clone(),
            evidence: new.evidence.clone(),
            raised_by: self.inputs.judge.to_owned(),
            key: None,
            split_from: parent.transpose()?.map(|parent| parent.id),
        };
        self.record(Fact::Selected { id, claim, certificate: new.certificate.clone() });
        match (&new.challenge, whose(&new.certificate.claimed_by)) {
            (Some(challenge), _) => self.challenge(id, challenge, &new.certificate, None),
            (None, Whose::Elsewhere(_)) => Ok(()),
            (None, _) => Err(Refusal::new("challenge", "this claim waits on the person, so it needs one")),
        }
    }

    /// Adds what the detectors found, unless the run already puts it to the person.
    pub(super) fn raise(&mut self, findings: Vec<Finding>) {
        for Finding { claim, challenge } in findings {
            let (quote, key) = (&claim.source.quote, &claim.key);
            let covers = |held: &TrackedClaim| {
                held.claim.key == *key
                    || (held.challenge().is_some() && held.is_open() && held.claim.source.quote == *quote)
            };
            let was_answered = |held: &TrackedClaim| held.reply().is_some() && held.claim.source.quote == *quote;
            let is_new = !self.run.claims.iter().any(|held| covers(held) || was_answered(held));
            if let Some(id) = ClaimId::nth(self.run.claims.len()).filter(|_| is_new) {
                self.record(Fact::Selected { id, claim, certificate: Certificate::suspect("it may be false") });
                self.record(Fact::Challenged { id, challenge: Box::new(challenge), cause: None });
            }
        }
    }

    pub(super) fn revise(&mut self, revision: &Revision) -> Checked {
        let held = self.claim_named(&revision.claim)?;
        let id = held.id;
        let source = revision.source.as_ref().map(|quote| self.source(quote).map_err(|no| no.within("source")));
        let reworded = source.transpose()?.filter(|source| source.quote != held.claim.source.quote);
        if revision.material {
            require(reworded.is_some(), "material", "give the changed claim's words in `source`")?;
            require(revision.challenge.is_some(), "challenge", "a claim that changed needs a fresh one")?;
        }
        if let Some(source) = reworded {
            self.record(Fact::Reworded { id, source });
        }
        if let Some(certificate) = revision.certificate.clone().filter(|new| *new != held.certificate) {
            check_certificate(&certificate)?;
            require(!held.kept_here, "certificate", format_args!("the person said to vet {id} here, so it stays"))?;
            self.record(Fact::Certified { id, certificate });
        }
        if let Some(challenge) = &revision.challenge {
            let cause = self.cause(&held, revision)?;
            self.challenge(id, challenge, revision.certificate.as_ref().unwrap_or(&held.certificate), cause)?;
        }
        if let Some(text) = revision.dissent.clone().filter(|text| held.dissent.iter().all(|(known, _)| known != text))
        {
            filled("dissent", &text)?;
            let too_late = format_args!("{id} is not open, and dissent has to be shown before the answer");
            require(self.run.claim(id).is_some_and(TrackedClaim::is_open), "dissent", too_late)?;
            self.record(Fact::Dissented { id, text });
        }
        Ok(())
    }

    /// Makes sure that each open claim has a challenge, and an option to hand it on where its owner is unclear.
    pub(super) fn challenge_the_rest(&mut self, judgment: &Judgment) -> Checked {
        let open: Vec<TrackedClaim> = self.run.claims.iter().filter(|held| held.is_open()).cloned().collect();
        for held in open {
            let id = held.id;
            match held.challenge() {
                Some(challenge) => {
                    check_hand_on_options(challenge, &held.certificate)
                        .map_err(|no| no.within(&format!("claim {id}")))?;
                }
                // The person asked for it, and no judge is at hand.
                None if held.kept_here && judgment.answers.is_empty() => {
                    self.record(Fact::Challenged { id, challenge: Box::new(placeholder_challenge()), cause: None });
                }
                None => return Err(Refusal::new("revisions", format_args!("{id} is now open; give it a challenge"))),
            }
        }
        Ok(())
    }

    /// Why the claim is challenged afresh. It must have changed or have new evidence; otherwise a judge could void answers.
    fn cause(&self, held: &TrackedClaim, revision: &Revision) -> Checked<Option<Cause>> {
        if revision.material {
            return Ok(Some(Cause::Changed));
        }
        let since = match (held.reply(), held.challenges.last()) {
            (Some(reply), _) => reply.words.moment.position + 1,
            (None, Some(posed)) => posed.moment.position,
            (None, None) => return Ok(None),
        };
        let stands = format!("{}'s challenge or answer stands; quote the new evidence or the person's words", held.id);
        let quote = revision.because.as_ref().ok_or_else(|| Refusal::new("because", stands))?;
        let source = self.evidence(quote).map_err(|no| no.within("because"))?;
        let is_old = matches!(source.place, Place::Turn { position, .. } if position < since);
        let mut used = held.challenges.iter().filter_map(|posed| match &posed.cause {
            Some(Cause::Evidence { source }) => Some(&source.quote),
            _ => None,
        });
        let is_used = source.quote == held.claim.source.quote || used.any(|quote| *quote == source.quote);
        require(!is_old && !is_used, "because", "that was already known; only something new reopens a claim")?;
        Ok(Some(Cause::Evidence { source }))
    }

    fn evidence(&self, quote: &Quote) -> Checked<Source> {
        if quote.file.is_some() {
            return self.source(quote);
        }
        self.inputs.context.ground(&quote.citation()).map(Source::from).map_err(|why| Refusal::new("quote", why))
    }

    fn challenge(&mut self, id: ClaimId, challenge: &Challenge, owner: &Certificate, cause: Option<Cause>) -> Checked {
        self.check_challenge(challenge)
            .and(check_hand_on_options(challenge, owner))
            .map_err(|no| no.within("challenge"))?;
        self.record(Fact::Challenged { id, challenge: Box::new(challenge.clone()), cause });
        Ok(())
    }

    fn check_challenge(&self, challenge: &Challenge) -> Checked {
        let Challenge { pattern, text, basis, stake, if_wrong, tags, options } = challenge;
        let texts = [
            ("pattern", pattern),
            ("basis", basis),
            ("stake", stake),
            ("if_wrong", if_wrong),
            ("tags.confidence", &tags.confidence),
            ("tags.age", &tags.age),
            ("tags.horizon", &tags.horizon),
        ];
        let optional = text.iter().map(|text| ("text", text)).chain(tags.branches.iter().map(|b| ("tags.branches", b)));
        texts.into_iter().chain(optional).try_for_each(|(field, text)| filled(field, text))?;
        require((1..=OPTIONS_MAX).contains(&options.len()), "options", format_args!("offer 1 to {OPTIONS_MAX}"))?;
        each("options", options, |option| self.check_option(option))
    }

    fn check_option(&self, option: &Choice) -> Checked {
        filled("does", &option.does).and(filled("consequence", &option.consequence))?;
        let is_other = matches!(option.hand_to, None | Some(Deficit::MissingFact | Deficit::Convention));
        require(is_other, "hand_to", "it is missing-fact or convention")?;
        let Some(look_again) = &option.look_again else { return Ok(()) };
        require(option.hand_to.is_none(), "look_again", "a claim that is handed on is not looked at again")?;
        let is_in_view = look_again.command.as_ref().is_none_or(|command| quotes(&option.does, command));
        require(is_in_view, "does", "it has to show the command in full, since picking it approves that")?;
        self.condition(look_again).map(drop)
    }
}

fn check_certificate(Certificate { claimed_by, fit }: &Certificate) -> Checked {
    for (index, deficit) in claimed_by.iter().enumerate() {
        let field = "certificate.claimed_by";
        require(!matches!(deficit, Deficit::Named(_)), field, "each is suspect, missing-fact or convention")?;
        require(!claimed_by[..index].contains(deficit), field, "name each at most once")?;
    }
    filled("certificate.fit", fit)
}

fn check_hand_on_options(challenge: &Challenge, certificate: &Certificate) -> Checked {
    if whose(&certificate.claimed_by) != Whose::Unclear {
        return Ok(());
    }
    certificate.claimed_by.iter().filter(|deficit| **deficit != Deficit::Suspect).try_for_each(|deficit| {
        let is_offered = challenge.options.iter().any(|option| option.hand_to.as_ref() == Some(deficit));
        let name = String::from(deficit.clone());
        require(is_offered, "options", format_args!("its owner is unclear, so offer one with `hand_to: {name}`"))
    })
}

/// The challenge for a claim that no judge has looked at.
pub(super) fn placeholder_challenge() -> Challenge {
    let [confidence, age, horizon] = ["unknown"; 3].map(str::to_owned);
    Challenge {
        pattern: Challenge::PROVENANCE.to_owned(),
        text: None,
        basis: "no agent or model has looked for one".to_owned(),
        stake: "the action takes it as true".to_owned(),
        if_wrong: "the action rests on a mistake".to_owned(),
        tags: Tags { path: Path::Assumed, confidence, age, horizon, branches: Vec::new() },
        options: vec![Choice::drop_it(), Choice::keep()],
    }
}
