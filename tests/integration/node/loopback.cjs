// node --require ./loopback.cjs: makes listen(port) bind 127.0.0.1 and not every interface.
// It wraps the private _listen2, as listen(port, host) binds too late for callers that read
// address() at once.
const { Server } = require("node:net");

const bind = Server.prototype._listen2;
Server.prototype._listen2 = function (address, port, family, ...rest) {
  return bind.call(this, address || "127.0.0.1", port, address ? family : 4, ...rest);
};
