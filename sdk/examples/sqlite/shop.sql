CREATE TABLE orders (id INTEGER PRIMARY KEY, item TEXT);
INSERT INTO orders (item) VALUES ('rope'), ('helmet'), (NULL);
