import assert from 'node:assert/strict';
import { formatCount, formatShort, percentOf } from '../../../src/core/util/format';
import { eventually } from '../eventually';
import { openChat } from './chat-driver';

const WINDOW = { width: 1400, height: 900 };

/** A workbench with the chat in the side bar and the dashboard beside it. */
async function openDashboard(options) {
  const chat = await openChat(options);
  const { workbench, page } = chat;

  const dashboard = {
    chat,
    frame: page.mainFrame(),
    section: (name) => dashboard.frame.getByRole('region', { name, exact: true }),
    button: (name) => dashboard.frame.getByRole('button', { name, exact: true }),
    gauge: () => dashboard.frame.locator('#usage').getByRole('meter'),
    tokens: async () => Number(await dashboard.gauge().getAttribute('aria-valuenow')),
    choose: (name, label) => dashboard.frame.getByRole('combobox', { name }).selectOption({ label }),
    figure: (section, label) =>
      dashboard
        .section(section)
        .locator('.figure', { has: dashboard.frame.getByText(label, { exact: true }) })
        .locator('.value')
        .innerText(),
    alerts: async () => {
      const rows = await dashboard.section('Alert history').getByRole('listitem').all();
      return Promise.all(
        rows.map(async (row) => (await row.locator('.level, .response').allInnerTexts()).join(': ')),
      );
    },

    async show() {
      await workbench.runCommand('Leeway: Open Dashboard');
      await dashboard.find();
    },
    async find() {
      dashboard.frame = await workbench.webview('dashboard');
      await dashboard.gauge().waitFor();
      await dashboard.section('Alert history').waitFor();
    },

    /** Waits until the gauge, the status bar and the chat show one figure at this level, and gives it. */
    async agreed(level, budget, check = (_tokens) => {}) {
      let tokens = 0;
      await eventually(async () => {
        tokens = await dashboard.tokens();
        const percent = `(${percentOf(tokens, budget)}%)`;
        const usage = `${formatCount(tokens)} / ${formatCount(budget)} tokens ${percent}`;
        assert.equal(await dashboard.gauge().getAttribute('aria-valuetext'), `${usage}, ${level}`);
        assert.equal(await chat.frame.getByRole('meter').getAttribute('aria-valuetext'), usage);
        assert.ok((await chat.user.meter.getAttribute('aria-label'))?.includes(`${usage}. Level: ${level}`));
        assert.equal(
          (await chat.user.meter.innerText()).trim(),
          `${formatShort(tokens)} / ${formatShort(budget)} ${percent}`,
        );
        check(tokens);
      });
      return tokens;
    },

    /** Sizes the window so that the whole page shows at this width. `margin` is the workbench around it. */
    async fit(width, margin) {
      const resize = async (height) => {
        await page.setViewportSize({ width: width + margin.width, height: height + margin.height });
        const arrived = ([across, down]) => innerWidth === across && innerHeight === down;
        await dashboard.frame.waitForFunction(arrived, [width, height]);
      };
      // The page's height follows from its width.
      await resize(WINDOW.height);
      await resize(await dashboard.frame.evaluate(() => document.body.offsetHeight + 2));
    },
    /** In each theme and at each width, axe finds nothing and nothing sticks out. Saves screenshots. */
    async checkLooks(name, widths, themes = ['light', 'highContrast', 'dark']) {
      const faults = [];
      const inner = await dashboard.frame.evaluate(() => ({ width: innerWidth, height: innerHeight }));
      const margin = { width: WINDOW.width - inner.width, height: WINDOW.height - inner.height };
      for (const theme of themes) {
        await workbench.setTheme(theme);
        for (const width of widths) {
          await dashboard.fit(width, margin);
          await workbench.screenshot(`dashboard-${name}-${theme}-${width}`);
          const overflowing = await dashboard.frame
            .locator('html, section')
            .evaluateAll((all) =>
              all
                .filter((part) => part.scrollWidth > part.clientWidth)
                .map((part) => `#${part.id} overflows`),
            );
          const found = [...(await workbench.axe(dashboard.frame)), ...overflowing];
          faults.push(...found.map((fault) => `${theme} at ${width}: ${fault}`));
        }
      }
      await page.setViewportSize(WINDOW);
      await dashboard.frame.waitForFunction((height) => innerHeight === height, inner.height);
      assert.deepEqual(faults, []);
    },
  };
  return dashboard;
}

/** Shares one workbench among the tests of the enclosing suite, which go on from one another. */
export function withDashboard(options, opened) {
  let dashboard;
  before(async () => {
    dashboard = await openDashboard(options);
    await opened(dashboard);
  });
  afterEach(async function () {
    if (this.currentTest.state === 'failed')
      await dashboard.chat.workbench.screenshot(`dashboard-failed-${this.currentTest.title.slice(0, 20)}`);
  });
  after(() => dashboard?.chat.close());
}
