// Makes the page live and quick to use. The forms and links also work without it.

import "./actions.js";
import "./keys.js";
import "./place.js";
import { first } from "./dom.js";
import { restoreDrafts } from "./drafts.js";
import { listen } from "./live.js";
import { watchForms } from "./reading.js";

// A round may have been reached by the id of a claim, which ends when the claim is answered.
const address = new URL(first(document, "link[rel=canonical]")?.getAttribute("href") ?? location.href, location.href);
// The cookie has the token now, so it need not stay on show.
address.searchParams.delete("token");
history.replaceState(null, "", address);

restoreDrafts();
watchForms();
listen();
