/** An error named as Python names it, which can be sent between threads with `{ name, message }`. */
export const errorOf = ({ name, message }) => Object.assign(new Error(message), { name });
