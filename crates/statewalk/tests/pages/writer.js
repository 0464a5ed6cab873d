self.onmessage = ({ data: api }) => {
  fetch(`${api}service`, { method: "POST" }).catch(() => {});
  return new WebSocket(`${api.replace("http", "ws")}service`);
};
