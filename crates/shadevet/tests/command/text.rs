//! `dis` and `as`.

use std::fs;

use crate::{Folder, VALID, module};

#[test]
fn a_listing_assembles_to_the_module_that_it_came_from() {
    let folder = Folder::new();
    insta::assert_snapshot!(folder.run("dis good.spv").out);
    for style in ["", "--raw-id"] {
        assert_eq!(folder.run(&format!("dis {style} good.spv -o good.spvasm")).code, 0);
        assert_eq!(folder.run("as --preserve-numeric-ids good.spvasm -o again.spv").code, 0);
        assert_eq!(fs::read(folder.path("again.spv")).unwrap(), module(VALID));
    }
}

#[test]
fn a_failure_leaves_the_output_and_its_folder_as_they_were() {
    let folder = Folder::new();
    let run = folder.pipe(b"OpCapability Shadre", "as - -o good.spv");
    assert!(run.code == 1 && run.err.contains("did you mean `Shader`?"), "{}", run.err);
    assert_eq!(folder.pipe(VALID.as_bytes(), "as - -o missing/out.spv").code, 2);
    assert_eq!(folder.pipe(&module(VALID)[..48], "dis - -o good.spv").code, 1);
    assert_eq!(fs::read(folder.path("good.spv")).unwrap(), module(VALID));
    assert_eq!(fs::read_dir(folder.path("")).unwrap().count(), 2);
}
