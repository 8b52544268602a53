//! Classes that solve one exercise in the ways that students do: read `n` numbers, and print how many
//! different ones there are and the largest.

use crate::common::TestDir;

/// Each with the standard headers that it needs besides `<iostream>`.
const CPP: [(&str, &str); 4] = [
    (
        "vector algorithm",
        "int main() {
            int n; cin >> n;
            vector<long long> a(n);
            for (auto &x : a) cin >> x;
            sort(a.begin(), a.end());
            a.erase(unique(a.begin(), a.end()), a.end());
            cout << a.size() << ' ' << a.back() << endl;
        }",
    ),
    (
        "set",
        "#define ll long long
        int main() {
            ios::sync_with_stdio(false); cin.tie(nullptr);
            ll n, x; set<ll> seen;
            for (cin >> n; n--; ) { cin >> x; seen.insert(x); }
            cout << seen.size() << \" \" << *seen.rbegin() << \"\\n\";
        }",
    ),
    (
        "string vector map algorithm",
        "class Counter {
            map<int, int> counts;
        public:
            void add(int x) { counts[x]++; }
            string report(int most) const { return to_string(counts.size()) + \" \" + to_string(most); }
        };
        int main() {
            int n, x; cin >> n;
            vector<int> all; Counter counter;
            while (n-- && cin >> x) { all.push_back(x); counter.add(x); }
            cout << counter.report(*max_element(all.begin(), all.end())) << endl;
        }",
    ),
    (
        "vector algorithm cmath",
        "bool has(const vector<int> &v, int x) { return find(v.begin(), v.end(), x) != v.end(); }
        int main() {
            int n, most = 0; cin >> n;
            vector<int> seen;
            for (int i = 0; i < n; i++) {
                int x; cin >> x;
                if (!has(seen, x)) seen.push_back(x);
                most = max(most, x);
            }
            cout << seen.size() << \" \" << most << endl;
        }",
    ),
];

/// The bodies of `main`.
const JAVA: [&str; 3] = [
    "Scanner in = new Scanner(System.in);
    TreeSet<Integer> seen = new TreeSet<>();
    for (int n = in.nextInt(); n > 0; n--) seen.add(in.nextInt());
    System.out.println(seen.size() + \" \" + seen.last());",
    "BufferedReader in = new BufferedReader(new InputStreamReader(System.in));
    int[] a = new int[Integer.parseInt(in.readLine().trim())];
    StringTokenizer words = new StringTokenizer(in.readLine());
    for (int i = 0; i < a.length; i++) a[i] = Integer.parseInt(words.nextToken());
    Arrays.sort(a);
    int count = 1;
    for (int i = 1; i < a.length; i++) if (a[i] != a[i - 1]) count++;
    System.out.println(count + \" \" + a[a.length - 1]);",
    "Scanner in = new Scanner(System.in);
    List<Integer> all = new ArrayList<>();
    for (int n = in.nextInt(); n > 0; n--) all.add(in.nextInt());
    System.out.printf(\"%d %d%n\", all.stream().distinct().count(), Collections.max(all));",
];

/// Writes `tests/` and `class/`, in which every fifteenth program lacks a semicolon. Gives a title
/// for the class, and the sorted verdicts that it earns.
pub fn write(
    dir: &TestDir,
    class: &str,
    students: usize,
    cases: usize,
) -> (&'static str, Vec<&'static str>) {
    for case in 0..cases {
        let numbers = String::from_iter((0..100).map(|at| format!("{} ", at % (case + 1))));
        let different = (case + 1).min(100);
        dir.write(&format!("tests/{case}.in"), format!("100\n{numbers}\n"));
        dir.write(
            &format!("tests/{case}.ans"),
            format!("{different} {}\n", different - 1),
        );
    }
    let mut verdicts = Vec::new();
    for student in 0..students {
        let (name, mut source) = match class {
            "java" => ("Main.java", java(student)),
            _ => ("main.cpp", cpp(student, class == "bits")),
        };
        let is_broken = student % 15 == 14;
        if is_broken {
            source.remove(source.rfind(';').unwrap());
        }
        dir.write(
            &format!("class/{student}/{name}"),
            format!("// Student {student}\n{source}\n"),
        );
        verdicts.extend(vec![if is_broken { "CE" } else { "AC" }; cases]);
    }
    verdicts.sort();
    let title = match class {
        "bits" => "C++ with `<bits/stdc++.h>`",
        "named" => "C++ with `<iostream>`, `<vector>` and so on",
        _ => "Java",
    };
    (title, verdicts)
}

fn cpp(student: usize, has_bits: bool) -> String {
    let (needed, code) = CPP[student % CPP.len()];
    let headers = match has_bits {
        true => "bits/stdc++.h".to_owned(),
        false => format!("iostream {needed}"),
    };
    let includes = String::from_iter(headers.split(' ').map(|it| format!("#include <{it}>\n")));
    format!("{includes}using namespace std;\n{code}")
}

fn java(student: usize) -> String {
    let main = "public static void main(String[] args) throws IOException";
    let body = JAVA[student % JAVA.len()];
    format!("import java.io.*;\nimport java.util.*;\npublic class Main {{ {main} {{\n{body}\n}} }}")
}
