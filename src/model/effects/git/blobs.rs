//! Reads many blobs through one process.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::Path;
use std::process::{Child, ChildStdin, ChildStdout, Stdio};

use super::process::git;

pub struct BlobReader {
    git: Child,
    questions: ChildStdin,
    answers: BufReader<ChildStdout>,
}

impl BlobReader {
    pub fn open(git_folder: &Path) -> io::Result<Self> {
        let mut command = git(git_folder);
        command.args(["--git-dir=.", "--no-replace-objects", "cat-file", "--batch"]);
        let mut git = command.stdin(Stdio::piped()).spawn()?;
        let (questions, answers) = git
            .stdin
            .take()
            .zip(git.stdout.take())
            .expect("both are piped");
        Ok(Self {
            git,
            questions,
            answers: BufReader::new(answers),
        })
    }

    /// Gives `take` the blob's bytes.
    pub fn read<T>(
        &mut self,
        id: &str,
        take: impl FnOnce(&mut dyn Read) -> io::Result<T>,
    ) -> io::Result<T> {
        self.questions.write_all(format!("{id}\n").as_bytes())?;
        let mut header = String::new();
        self.answers.read_line(&mut header)?;
        let size = header
            .split_once(" blob ")
            .and_then(|(_, size)| size.trim().parse().ok())
            .ok_or_else(|| io::Error::other("git no longer has it"))?;
        let mut bytes = (&mut self.answers).take(size);
        let taken = take(&mut bytes);
        io::copy(&mut bytes, &mut io::sink())?;
        // The line break after it also shows that git did not die midway.
        self.answers.read_exact(&mut [0])?;
        taken
    }
}

impl Drop for BlobReader {
    fn drop(&mut self) {
        let _ = self.git.kill();
        let _ = self.git.wait();
    }
}
