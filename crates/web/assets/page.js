// Makes the page live and quick to use. The forms and links also work without it.

import "./actions.js";
import "./keys.js";
import { restoreDrafts } from "./drafts.js";
import { listen } from "./live.js";
import { watchForms } from "./reading.js";

// The cookie has the token now, so it need not stay on show.
const address = new URL(location.href);
address.searchParams.delete("token");
history.replaceState(null, "", address);

restoreDrafts();
watchForms();
listen();
