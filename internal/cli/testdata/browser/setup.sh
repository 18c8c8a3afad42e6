# Copies the shop to the current folder, with Playwright from $PACKAGES, and a port of its own in $WORK/port.
cp -R "$TESTDATA/browser/shop/." .
mkdir -p node_modules/.bin
cp -R "$PACKAGES/@playwright" "$PACKAGES/playwright" "$PACKAGES/playwright-core" node_modules
ln -s ../@playwright/test/cli.js node_modules/.bin/playwright
port=$(node -e 'const s = net.createServer().listen(0, "127.0.0.1", () => { console.log(String(s.address().port)); s.close() })')
sed -i.old "s|@PORT@|$port|; s|@CHROMIUM@|$(command -v chromium)|" playwright.config.js
rm playwright.config.js.old
echo "$port" > "$WORK/port"
