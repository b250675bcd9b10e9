/* global painterModule */

/** Put a lab that moves in place of each still. `labs` has packed states by code cell number. */
window.replayLabs = async (labs) => {
  const { replay } = await painterModule;
  const cells = document.querySelectorAll("article div.cell");
  for (const [number, packed] of Object.entries(labs)) {
    const { body } = await fetch(`data:application/gzip;base64,${packed}`);
    const states = await new Response(body.pipeThrough(new DecompressionStream("gzip"))).json();
    const lab = document.createElement("div");
    lab.className = "book-lab";
    // A lab is its cell's last two outputs: the still, and its caption.
    const [still, caption] = [...cells[number].querySelector(".cell_output").children].slice(-2);
    still.replaceWith(lab);
    caption.remove();
    replay(lab, states);
  }
};
