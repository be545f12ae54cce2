// Starts the page. Only a report that holds documents has an explorer.

const data = JSON.parse(byId("data").textContent);
const editor = new Editor(data);

bindRows(editor);
editor.draw();
if (byId("explore")) new Explorer(editor, data).start();
setUpExports();
