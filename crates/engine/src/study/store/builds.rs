//! The builds of models that a study has used.

use moot_base::Result;
use moot_core::{jury::seats, keys::AnswerKey, trial::Fingerprint};

use super::{Store, columns::Json};

#[derive(Debug, Clone)]
pub struct ModelBuild {
    pub digest: String,
    /// The key that its answers are stored under.
    pub identity: String,
    pub fingerprint: Option<Fingerprint>,
}

impl Store {
    /// Gives the builds that had this name or this digest, the latest first.
    pub fn builds(&self, model: &str, digest: &str) -> Result<Vec<ModelBuild>> {
        let all = self.all("SELECT name, digest, identity, fingerprint FROM builds ORDER BY key DESC", (), |row| {
            let (name, digest, identity, Json(fingerprint)): (String, _, _, _) = row.try_into()?;
            Ok((name, ModelBuild { digest, identity, fingerprint }))
        })?;
        let is_named = |name: &str| seats::full_name(seats::split(name).0) == seats::full_name(model);
        Ok(all.into_iter().filter(|(name, it)| is_named(name) || it.digest == digest).map(|(_, it)| it).collect())
    }

    /// Records a build. A fingerprint that is already stored is never replaced.
    pub fn add_build(&self, model: &str, ModelBuild { digest, identity, fingerprint }: &ModelBuild) -> Result<()> {
        let sql = "INSERT INTO builds (name, digest, identity) VALUES (?, ?, ?) ON CONFLICT DO NOTHING";
        self.execute(sql, (model, digest, identity))?;
        let sql = "UPDATE builds SET fingerprint = ? WHERE digest = ? AND identity = ? AND fingerprint IS NULL";
        self.execute(sql, (Json(fingerprint), digest, identity))
    }

    /// Gives some of a build's votes, and then of its readings of traces, each with its sampling settings.
    pub fn answers_of_build(&self, digest: &str, most: usize) -> Result<Vec<(AnswerKey, serde_json::Value)>> {
        let seats = "SELECT runs.key AS run, value ->> 'name' AS name, value -> 'sampling' AS sampling
            FROM runs, json_each(manifest, '$.members') WHERE value ->> 'digest' = ?1";
        let sql = format!(
            "WITH seated AS ({seats})
            SELECT answers.key, sampling FROM seated JOIN coder_rows ON coder_rows.name = seated.name
                JOIN answers ON answers.run = seated.run AND answers.coder = coder_rows.key
                WHERE usable AND json_array_length(turns) = 1 AND thinking = ''
            UNION ALL SELECT answers.key, sampling FROM seated JOIN verdicts ON verdicts.judge = seated.name
                JOIN answers ON answers.key = verdict ->> 'answer' AND answers.run = seated.run WHERE usable
            LIMIT ?2"
        );
        self.all(&sql, (digest, most), |row| row.try_into())
    }
}
