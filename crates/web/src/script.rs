//! The modules of the page's script. `page.js` imports the others.

pub(crate) const MODULES: [(&str, &str); 11] = [
    ("/page.js", include_str!("../assets/page.js")),
    ("/actions.js", include_str!("../assets/actions.js")),
    ("/dom.js", include_str!("../assets/dom.js")),
    ("/drafts.js", include_str!("../assets/drafts.js")),
    ("/keys.js", include_str!("../assets/keys.js")),
    ("/live.js", include_str!("../assets/live.js")),
    ("/patch.js", include_str!("../assets/patch.js")),
    ("/place.js", include_str!("../assets/place.js")),
    ("/reading.js", include_str!("../assets/reading.js")),
    ("/saving.js", include_str!("../assets/saving.js")),
    ("/toast.js", include_str!("../assets/toast.js")),
];
