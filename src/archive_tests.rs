use std::io::Cursor;

use zip::write::SimpleFileOptions;

use super::*;

/// Entries as `(name, content)`. A content `-> TARGET` makes a link, and `#!` an executable.
type Entries<'a> = &'a [(&'a str, &'a str)];

fn zipped(entries: Entries) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for &(name, content) in entries {
        let options = SimpleFileOptions::default().unix_permissions(mode(content));
        if let Some(target) = content.strip_prefix("-> ") {
            zip.add_symlink(name, target, options).unwrap();
        } else {
            zip.start_file(name, options).unwrap();
            zip.write_all(content.as_bytes()).unwrap();
        }
    }
    zip.finish().unwrap().into_inner()
}

fn tarred(entries: Entries) -> Vec<u8> {
    let mut tar = tar::Builder::new(Vec::new());
    for &(name, mut content) in entries {
        let mut header = tar::Header::new_gnu();
        // `set_path` would refuse the names that are under test.
        header.as_old_mut().name[..name.len()].copy_from_slice(name.as_bytes());
        header.set_mode(mode(content));
        if let Some(target) = content.strip_prefix("-> ") {
            header.set_entry_type(EntryType::Symlink);
            header.set_link_name(target).unwrap();
            content = "";
        }
        header.set_size(content.len() as u64);
        header.set_cksum();
        tar.append(&header, content.as_bytes()).unwrap();
    }
    tar.into_inner().unwrap()
}

fn gzipped(entries: Entries) -> Vec<u8> {
    let mut gzip = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    gzip.write_all(&tarred(entries)).unwrap();
    gzip.finish().unwrap()
}

fn mode(content: &str) -> u32 {
    if content == "#!" { 0o755 } else { 0o644 }
}

const FORMATS: [fn(Entries) -> Vec<u8>; 3] = [zipped, tarred, gzipped];

/// Unpacks into `out`, and checks that nothing appears beside it.
fn unpacked(bytes: &[u8]) -> Result<tempfile::TempDir, Defect> {
    let dir = tempfile::tempdir().unwrap();
    fs::write(dir.path().join("in"), bytes).unwrap();
    let mut quota = Quota::new(Size {
        bytes: 1000,
        files: 5,
    });
    let result = quota.unpack(&dir.path().join("in"), &dir.path().join("out"));
    assert_eq!(fs::read_dir(dir.path()).unwrap().count(), 2);
    match result {
        Ok(None) => Ok(dir),
        Ok(Some(defect)) | Err(ArchiveError::Refused { defect, .. }) => Err(defect),
        Err(error) => panic!("{error}"),
    }
}

#[test]
fn files_keep_their_execute_bits_and_links() {
    for pack in FORMATS {
        let entries = [("b/link", "-> ../a/é"), ("a/é", "text"), ("run", "#!")];
        let dir = unpacked(&pack(&entries)).unwrap();
        let out = dir.path().join("out");
        assert_eq!(fs::read_to_string(out.join("b/link")).unwrap(), "text");
        let executes = |name| out.join(name).metadata().unwrap().permissions().mode() & 0o100 != 0;
        assert!(executes("run") && !executes("a/é"));
    }
}

#[test]
fn nothing_leads_outside() {
    let escapes: [Entries; 5] = [
        &[("../x", "")],
        &[("a/../../x", "")],
        &[("link", "-> ../in")],
        &[("link", "-> ../absent")],
        &[("a/up", "-> .."), ("link", "-> a/up/..")],
    ];
    for pack in FORMATS {
        for entries in escapes {
            let result = unpacked(&pack(entries));
            assert!(matches!(result, Err(Defect::Outside(_))), "{entries:?}");
        }
        assert!(unpacked(&pack(&[("up", "-> .."), ("up/x", "")])).is_err());
    }
}

#[test]
fn the_quota_holds() {
    let half = "x".repeat(501);
    for pack in FORMATS {
        let large = pack(&[("a", &half), ("b", &half)]);
        let many = pack(&["a", "b", "c", "d", "e", "f"].map(|name| (name, "")));
        let linked = pack(&[("a", &half), ("b", "-> a")]);
        for bytes in [large, many, linked] {
            assert!(matches!(unpacked(&bytes), Err(Defect::TooLarge(_))));
        }
    }
}

#[test]
fn a_long_name_is_not_read_into_memory() {
    let mut tar = tar::Builder::new(Vec::new());
    let mut header = tar::Header::new_gnu();
    header.set_size(0);
    let name = "n".repeat(2 * MAX_HEADER_BYTES as usize);
    tar.append_data(&mut header, name, io::empty()).unwrap();
    let dir = tempfile::tempdir().unwrap();
    fs::write(dir.path().join("in"), tar.into_inner().unwrap()).unwrap();
    let error = unpack(&dir.path().join("in"), &dir.path().join("out")).unwrap_err();
    assert!(error.to_string().contains("too long"), "{error}");
}

#[test]
fn damage_never_passes_for_content() {
    for pack in [zipped, gzipped] {
        let whole = pack(&[("a", "some text")]);
        assert!(matches!(
            unpacked(&whole[..whole.len() / 2]),
            Err(Defect::Damaged(_))
        ));
        for at in 0..whole.len() {
            let mut bytes = whole.clone();
            bytes[at] ^= 0x40;
            if let Ok(dir) = unpacked(&bytes)
                && let Ok(text) = fs::read(dir.path().join("out/a"))
            {
                assert_eq!(text, b"some text", "byte {at}");
            }
        }
    }
}

#[test]
fn encryption_and_an_unusual_method_are_named() {
    let with = |field: usize, value| {
        let mut bytes = zipped(&[("a", "text")]);
        let directory = bytes.windows(4).position(|mark| mark == b"PK\x01\x02");
        bytes[directory.unwrap() + field] = value;
        unpacked(&bytes)
    };
    assert!(matches!(with(8, 1), Err(Defect::Encrypted)));
    assert!(matches!(with(10, 12), Err(Defect::Method)));
}
