window.save = () => { throw new Error("cannot save"); };
//# sourceMappingURL=bundle.js.map
