import { serve } from "./server.js";

const receive = serve((message) => postMessage(message), (url, options) => fetch(url, options));
onmessage = ({ data }) => receive(data);
