// Opens the overview's families: all at once on request, and for paper, which cannot be clicked.

const familyBoxes = [...document.querySelectorAll(".ranking details")];

function bindFamilies() {
  const button = document.getElementById("open-families");
  const allOpen = () => familyBoxes.every((box) => box.open);
  button.onclick = () => {
    const open = !allOpen();
    for (const box of familyBoxes) box.open = open;
  };
  for (const box of familyBoxes) box.ontoggle = () => (button.textContent = allOpen() ? "Close all" : "Open all");
}

function openFamiliesInPrint() {
  let closed = [];
  addEventListener("beforeprint", () => {
    closed = familyBoxes.filter((box) => !box.open);
    for (const box of closed) box.open = true;
  });
  addEventListener("afterprint", () => {
    for (const box of closed) box.open = false;
  });
}

if (familyBoxes.length) {
  bindFamilies();
  openFamiliesInPrint();
}
