// The drop zone. XMLHttpRequest, because fetch cannot report an upload's progress.
function send(form, file) {
  const bar = form.querySelector("progress");
  const notice = form.querySelector("[role=alert]");
  const refuse = (message) => {
    Object.assign(notice, { textContent: message, hidden: false });
    bar.hidden = true;
    form.reset();
  };
  if (file.size > form.dataset.limit) {
    refuse(`The file is over the limit of ${(form.dataset.limit / 2 ** 20).toLocaleString("en")} MB. Upload fewer rows.`);
    return;
  }
  const options = document.getElementById(form.dataset.upload);
  if (options?.reportValidity() === false) return form.reset();
  const body = new FormData(form);
  for (const [name, value] of new FormData(options ?? undefined)) body.set(name, value);
  body.set("file", file);
  const request = new XMLHttpRequest();
  request.open("POST", form.action);
  request.responseType = "json";
  request.setRequestHeader("Accept", "application/json");
  request.upload.onprogress = (event) => (bar.value = event.loaded / event.total);
  request.onloadend = () => {
    const { url, error } = request.response ?? {};
    if (url) location.assign(url);
    else refuse(error?.message ?? "The upload did not go through. Reload the page and try again.");
  };
  notice.hidden = true;
  Object.assign(bar, { value: 0, hidden: false });
  request.send(body);
}

for (const form of document.querySelectorAll("[data-upload]")) {
  form.addEventListener("change", (event) => event.target.files[0] && send(form, event.target.files[0]));
  form.addEventListener("dragleave", () => form.classList.remove("over"));
  form.addEventListener("dragover", (event) => {
    event.preventDefault();
    form.classList.add("over");
  });
  form.addEventListener("drop", (event) => {
    event.preventDefault();
    form.classList.remove("over");
    if (event.dataTransfer.files[0]) send(form, event.dataTransfer.files[0]);
  });
}
