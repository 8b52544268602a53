//! `problem.xml`.

use std::path::{Component, Path, PathBuf};
use std::str::FromStr;
use std::sync::LazyLock;
use std::time::Duration;

use regex::Regex;
use roxmltree::{Document, Node};

use super::{FILE, mistake, unsupported};
use crate::files;
use crate::model::{DEFAULT_OUTPUT, Limits};
use crate::problem::ProblemError;
use crate::problem::judge::NamedFiles;

/// The XML parser calls itself for each level, and a real descriptor has seven.
const MAX_DEPTH: usize = 64;

pub(super) struct Descriptor {
    /// The one that decides the result.
    pub(super) testset: Testset,
    /// Such as `pretests`.
    pub(super) further_testsets: Vec<Testset>,
    pub(super) tool_tests: Vec<ToolTest>,
    /// Why some of those two could not be read. A run does without them.
    pub(super) unread: Vec<String>,
    pub(super) named_files: NamedFiles,
    pub(super) groups: Vec<TestGroup>,
    /// Whether a checker's points are a percentage of the test's.
    pub(super) points_are_percent: bool,
    /// Whether Polygon tidies the whitespace of the tests.
    pub(super) well_formed: bool,
    /// Files that the jury's programs may include.
    pub(super) resources: Vec<PathBuf>,
    /// C++ sources and headers that are built with every solution.
    pub(super) solution_resources: Vec<PathBuf>,
    /// The generators, among others.
    pub(super) executables: Vec<Source>,
    pub(super) checker: Option<Source>,
    pub(super) interactor: Option<Source>,
    pub(super) validators: Vec<Source>,
    pub(super) solutions: Vec<Solution>,
}

pub(super) struct Testset {
    pub(super) name: String,
    pub(super) limits: Limits,
    pub(super) tests: Vec<Test>,
}

/// A test of the validator or of the checker.
pub(super) struct ToolTest {
    pub(super) name: String,
    pub(super) input: PathBuf,
    /// For the checker: the output and the answer.
    pub(super) judged: Option<[PathBuf; 2]>,
    pub(super) verdict: String,
    pub(super) testset: Option<String>,
    pub(super) group: Option<String>,
}

pub(super) struct Test {
    /// From 1.
    pub(super) number: usize,
    pub(super) input: PathBuf,
    pub(super) answer: PathBuf,
    /// The generator's name and arguments.
    pub(super) command: Option<String>,
    /// The file in which a generator of several tests leaves this one.
    pub(super) from_file: Option<PathBuf>,
    pub(super) group: Option<String>,
    pub(super) points: Option<f64>,
    pub(super) sample: bool,
}

pub(super) struct TestGroup {
    pub(super) name: String,
    pub(super) points: Option<f64>,
    /// Whether it earns points only if all its tests pass.
    pub(super) complete: bool,
    pub(super) dependencies: Vec<String>,
    pub(super) line: u32,
}

pub(super) struct Source {
    pub(super) path: PathBuf,
    /// Polygon's name for its compiler, such as `cpp.g++17`.
    pub(super) compiler: Option<String>,
}

pub(super) struct Solution {
    pub(super) source: Source,
    pub(super) tag: String,
    /// The tags for single groups.
    pub(super) group_tags: Vec<(String, String)>,
}

/// The elements that `path` leads to.
fn all<'a>(node: Node<'a, 'a>, path: &str) -> Vec<Node<'a, 'a>> {
    path.split('/').fold(vec![node], |nodes, name| {
        nodes
            .iter()
            .flat_map(Node::children)
            .filter(|child| child.has_tag_name(name))
            .collect()
    })
}

/// An attribute that is not empty.
fn attribute<'a>(node: Node<'a, 'a>, name: &str) -> Option<&'a str> {
    node.attribute(name).filter(|value| !value.is_empty())
}

fn line_of(node: Node<'_, '_>) -> u32 {
    node.document().text_pos_at(node.range().start).row
}

struct Reader<'a> {
    folder: &'a Path,
    file: PathBuf,
}

impl Descriptor {
    pub(super) fn read(folder: &Path) -> Result<Self, ProblemError> {
        let reader = Reader {
            folder,
            file: folder.join(FILE),
        };
        let text = files::read_text(&reader.file)?;
        if is_too_deep(&text) {
            return Err(mistake(
                &reader.file,
                format!("it nests more than {MAX_DEPTH} elements"),
            ));
        }
        let document = Document::parse(&text).map_err(|error| mistake(&reader.file, error))?;
        reader.descriptor(document.root_element())
    }
}

pub(crate) fn is_too_deep(xml: &str) -> bool {
    // Comments, CDATA and instructions, and then tags, whose attributes may hold a `>`.
    let markup = r#"(?s)<!--.*?-->|<!\[CDATA\[.*?]]>|<\?.*?\?>|<(?:[^<>"']|"[^<"]*"|'[^<']*')*>"#;
    let (markup, mut depth) = (
        regex::Regex::new(markup).expect("the pattern is sound"),
        0usize,
    );
    markup.find_iter(xml).any(|tag| {
        match tag.as_str().as_bytes() {
            [_, b'!' | b'?', ..] | [.., b'/', _] => {}
            [_, b'/', ..] => depth = depth.saturating_sub(1),
            _ => depth += 1,
        }
        depth > MAX_DEPTH
    })
}

impl Reader<'_> {
    fn mistake(&self, node: Node<'_, '_>, message: impl std::fmt::Display) -> ProblemError {
        mistake(&self.file, format!("line {}: {message}", line_of(node)))
    }

    fn descriptor<'a>(&self, root: Node<'a, 'a>) -> Result<Descriptor, ProblemError> {
        let judging = self.child(root, "judging")?;
        let named = |name, stream| {
            let file = attribute(judging, name).filter(|&file| file != stream);
            let file = file.map(str::parse).transpose();
            file.map_err(|message| self.mistake(judging, format!("{name}: {message}")))
        };
        let named_files = NamedFiles {
            input: named("input-file", "stdin")?,
            output: named("output-file", "stdout")?,
        };
        if !named_files.is_empty() && !all(root, "assets/interactor").is_empty() {
            return Err(unsupported(
                &self.file,
                "an interactor together with named files",
            ));
        }
        if attribute(judging, "run-count").is_some_and(|count| count != "1") {
            return Err(unsupported(
                &self.file,
                "Polygon problems that run a solution twice (`run-count`)",
            ));
        }
        let mut testsets = all(judging, "testset").into_iter();
        let testset = match testsets.find(|testset| testset.attribute("name") == Some("tests")) {
            Some(testset) => testset,
            None => self.child(judging, "testset")?,
        };
        let (mut further_testsets, mut tool_tests, mut unread) =
            (Vec::new(), Vec::new(), Vec::new());
        for other in all(judging, "testset")
            .into_iter()
            .filter(|&other| other != testset)
        {
            let read = self.testset(other).map(|read| further_testsets.push(read));
            unread.extend(read.err().map(|error| error.to_string()));
        }
        for path in [
            "assets/validators/validator",
            "assets/validator",
            "assets/checker",
        ] {
            for tool in all(root, path) {
                let read = self.tool_tests(tool).map(|read| tool_tests.extend(read));
                unread.extend(read.err().map(|error| error.to_string()));
            }
        }
        let sources = |path| {
            all(root, path)
                .into_iter()
                .map(|node| self.source(node))
                .collect::<Result<Vec<_>, _>>()
        };
        let mut checkers = all(root, "assets/checker").into_iter();
        if let Some(kind) =
            checkers.find_map(|node| attribute(node, "type").filter(|&kind| kind != "testlib"))
        {
            return Err(unsupported(
                &self.file,
                format!("checkers of the type `{kind}`"),
            ));
        }
        let (mut resources, mut solution_resources) = (Vec::new(), Vec::new());
        for file in all(root, "files/resources/file") {
            let path = self
                .folder
                .join(self.relative(file, self.required(file, "path")?)?);
            let is_for_solutions = all(file, "assets/asset")
                .iter()
                .any(|it| it.attribute("name") == Some("solution"));
            match attribute(file, "for-types").unwrap_or_default() {
                _ if !is_for_solutions => resources.push(path),
                types if types.starts_with("cpp") => solution_resources.push(path),
                types => {
                    return Err(unsupported(
                        &self.file,
                        format!("graders for other languages than C++ (`{types}`)"),
                    ));
                }
            }
        }
        let property = |node: &Node<'_, '_>| {
            [node.attribute("name"), node.attribute("value")]
                == [Some("tests-wellformed"), Some("true")]
        };
        Ok(Descriptor {
            testset: self.testset(testset)?,
            named_files,
            further_testsets,
            tool_tests,
            unread,
            groups: all(testset, "groups/group")
                .into_iter()
                .map(|node| self.group(node))
                .collect::<Result<_, _>>()?,
            points_are_percent: attribute(judging, "treat-points-from-checker-as-percent")
                == Some("true"),
            well_formed: all(root, "properties/property").iter().any(property),
            resources,
            solution_resources,
            executables: sources("files/executables/executable")?,
            checker: sources("assets/checker")?.pop(),
            interactor: sources("assets/interactor")?.pop(),
            validators: sources("assets/validators/validator")?
                .into_iter()
                .chain(sources("assets/validator")?)
                .collect(),
            solutions: all(root, "assets/solutions/solution")
                .into_iter()
                .map(|node| self.solution(node))
                .collect::<Result<_, _>>()?,
        })
    }

    fn testset<'a>(&self, node: Node<'a, 'a>) -> Result<Testset, ProblemError> {
        Ok(Testset {
            name: attribute(node, "name").unwrap_or("tests").to_owned(),
            limits: Limits {
                time: Duration::from_millis(self.limit(node, "time-limit", 86_400_000)?),
                memory: self.limit(node, "memory-limit", 1 << 50)?,
                output: DEFAULT_OUTPUT,
            },
            tests: self.tests(node)?,
        })
    }

    fn tool_tests<'a>(&self, tool: Node<'a, 'a>) -> Result<Vec<ToolTest>, ProblemError> {
        let role = tool.tag_name().name();
        let test = |(node, number)| {
            let file =
                |pattern| self.numbered(self.child(self.child(tool, "testset")?, pattern)?, number);
            Ok(ToolTest {
                name: format!("{role} test {number}"),
                input: file("input-path-pattern")?,
                judged: match role {
                    "checker" => Some([file("output-path-pattern")?, file("answer-path-pattern")?]),
                    _ => None,
                },
                verdict: self
                    .required(node, "verdict")?
                    .to_lowercase()
                    .replace('_', "-"),
                testset: attribute(node, "testset").map(Into::into),
                group: attribute(node, "group").map(Into::into),
            })
        };
        all(tool, "testset/tests/test")
            .into_iter()
            .zip(1..)
            .map(test)
            .collect()
    }

    fn tests<'a>(&self, testset: Node<'a, 'a>) -> Result<Vec<Test>, ProblemError> {
        let nodes = all(testset, "tests/test");
        let count = self.child(testset, "test-count")?;
        if self.parse::<usize>(count, count.text().unwrap_or_default())? != nodes.len() {
            return Err(self.mistake(
                count,
                format!("it lists {} tests, and test-count differs", nodes.len()),
            ));
        }
        let (inputs, answers) = (
            self.child(testset, "input-path-pattern")?,
            self.child(testset, "answer-path-pattern")?,
        );
        let test = |(node, number)| {
            Ok(Test {
                number,
                input: self.numbered(inputs, number)?,
                answer: self.numbered(answers, number)?,
                command: attribute(node, "cmd").map(Into::into),
                from_file: attribute(node, "from-file")
                    .map(|file| self.relative(node, file))
                    .transpose()?,
                group: attribute(node, "group").map(Into::into),
                points: self.points(node)?,
                sample: attribute(node, "sample") == Some("true"),
            })
        };
        nodes.into_iter().zip(1..).map(test).collect()
    }

    fn group<'a>(&self, node: Node<'a, 'a>) -> Result<TestGroup, ProblemError> {
        let dependencies = all(node, "dependencies/dependency").into_iter();
        Ok(TestGroup {
            name: self.required(node, "name")?.to_owned(),
            points: self.points(node)?,
            complete: match attribute(node, "points-policy") {
                Some("complete-group") => true,
                Some("each-test") | None => false,
                Some(policy) => {
                    return Err(unsupported(
                        &self.file,
                        format!("the points policy `{policy}`"),
                    ));
                }
            },
            dependencies: dependencies
                .map(|it| self.required(it, "group").map(Into::into))
                .collect::<Result<_, _>>()?,
            line: line_of(node),
        })
    }

    fn solution<'a>(&self, node: Node<'a, 'a>) -> Result<Solution, ProblemError> {
        let extra = all(node, "extra-tags/extra-tag").into_iter();
        let extra = extra
            .filter_map(|it| Some((attribute(it, "group")?.into(), attribute(it, "tag")?.into())));
        Ok(Solution {
            source: self.source(node)?,
            tag: self.required(node, "tag")?.into(),
            group_tags: extra.collect(),
        })
    }

    fn source<'a>(&self, program: Node<'a, 'a>) -> Result<Source, ProblemError> {
        let node = self.child(program, "source")?;
        Ok(Source {
            path: self
                .folder
                .join(self.relative(node, self.required(node, "path")?)?),
            compiler: attribute(node, "type").map(Into::into),
        })
    }

    fn child<'a>(&self, node: Node<'a, 'a>, name: &str) -> Result<Node<'a, 'a>, ProblemError> {
        let absent = || {
            self.mistake(
                node,
                format!("<{}> has no <{name}>", node.tag_name().name()),
            )
        };
        node.children()
            .find(|child| child.has_tag_name(name))
            .ok_or_else(absent)
    }

    fn required<'a>(&self, node: Node<'a, 'a>, name: &str) -> Result<&'a str, ProblemError> {
        attribute(node, name).ok_or_else(|| {
            self.mistake(node, format!("<{}> has no {name}", node.tag_name().name()))
        })
    }

    fn parse<T: FromStr>(&self, node: Node<'_, '_>, text: &str) -> Result<T, ProblemError> {
        text.trim()
            .parse()
            .map_err(|_| self.mistake(node, format!("expected a number, found `{text}`")))
    }

    fn limit<'a>(&self, testset: Node<'a, 'a>, name: &str, most: u64) -> Result<u64, ProblemError> {
        let node = self.child(testset, name)?;
        match self.parse(node, node.text().unwrap_or_default())? {
            limit if (1..=most).contains(&limit) => Ok(limit),
            limit => Err(self.mistake(node, format!("{limit} is out of range"))),
        }
    }

    fn points<'a>(&self, node: Node<'a, 'a>) -> Result<Option<f64>, ProblemError> {
        match attribute(node, "points")
            .map(|text| self.parse(node, text))
            .transpose()?
        {
            Some(points) if !(0.0..f64::INFINITY).contains(&points) => {
                Err(self.mistake(node, "points must be 0 or more"))
            }
            points => Ok(points),
        }
    }

    fn relative(&self, node: Node<'_, '_>, path: &str) -> Result<PathBuf, ProblemError> {
        match Path::new(path)
            .components()
            .all(|part| matches!(part, Component::Normal(_) | Component::CurDir))
        {
            true => Ok(path.into()),
            false => Err(self.mistake(node, format!("`{path}` lies outside the package"))),
        }
    }

    /// The file of one test, by a pattern such as `tests/%02d`.
    fn numbered(&self, pattern: Node<'_, '_>, number: usize) -> Result<PathBuf, ProblemError> {
        static PATTERN: LazyLock<Regex> =
            LazyLock::new(|| Regex::new("^(.*)%(0[1-9])?d(.*)$").expect("the pattern is sound"));
        let parts = PATTERN.captures(pattern.text().unwrap_or_default().trim());
        let parts =
            parts.ok_or_else(|| self.mistake(pattern, "expected a pattern such as tests/%02d"))?;
        let width = parts
            .get(2)
            .map_or(Ok(0), |width| self.parse(pattern, width.as_str()))?;
        let path = format!("{}{number:0width$}{}", &parts[1], &parts[3]);
        Ok(self.folder.join(self.relative(pattern, &path)?))
    }
}
