const PIXEL = 'data:image/gif;base64,R0lGODlhAQABAAAAACH5BAEKAAEALAAAAAABAAEAAAICTAEAOw==';

/** Controls that get their roles and names in each of the ways that there are. */
export const CONTROLS = `
  <style>.starred::before { content: 'Starred ' } .sr { position: absolute; width: 1px; height: 1px; overflow: hidden }</style>
  <a href="/a">Plain link</a> <a href="/b"><img alt="Logo" src="${PIXEL}" width=9></a> <a href="/c" title="By title"><svg width=9 height=9></svg></a>
  <a href="/d" aria-label="By label">x</a> <a href="/e"><b>Bo</b>ld <span hidden>not this</span>text</a> <a>No link</a>
  <a href="/f"><div>Two</div><div>blocks</div></a>
  <button>Save <i aria-hidden=true>💾</i></button> <button><svg width=9 height=9><title>Close</title></svg></button>
  <button><span class=sr>Open menu</span></button> <button class=starred>items</button> <button role=none>Still a button</button>
  <button aria-labelledby="verb noun"></button><span id=verb hidden>Delete</span><span id=noun>file</span>
  <button id=self aria-label="Rename" aria-labelledby="self noun"></button>
  <input type=submit><input type=reset><input type=button value="Go on"><input type=image alt="Find" width=9 src="${PIXEL}">
  <label>Wrapped <input></label> <label for=mail>E-mail</label><label for=mail>at work</label><input id=mail type=email>
  <input placeholder="By placeholder"> <input title="Titled" placeholder="Not this"> <input type=search aria-label="Search">
  <label>Age <input type=number></label> <label>Level <input type=range></label> <label>Story <textarea></textarea></label>
  <label><input type=checkbox> Repeat <input aria-label="Times" value=3> times</label> <label><input type=radio> Yes</label>
  <label>Country <select><option>Peru</select></label> <select multiple aria-label="Many"></select>
  <input list=cities aria-label="Town"><datalist id=cities><option>Oslo</datalist>
  <div role="nonsense switch" aria-checked=false tabindex=0>Fallback role</div>
  <div role=tablist><div role=tab>First tab</div></div>
  <ul role=tree><li role=treeitem>Folder<ul role=group><li role=treeitem>Leaf</ul></ul>
  <div role=menu><div role=menuitemcheckbox aria-checked=true>Wrap lines</div></div>
  <div role=textbox contenteditable aria-label="Editor"></div>
  <div><template shadowrootmode=open><button>In <slot></slot></button></template>a slot</div>
  <div><template shadowrootmode=closed><label for=x>Closed field</label><input id=x></template></div>`;

export const STRUCTURES = `
  <header>Top</header><nav aria-label="Site">Links</nav><search>Seek</search>
  <main><header>Not a banner</header><article>Post</article><section aria-label="News">Item</section><section>Unnamed</section>
    <form aria-label="Order"><fieldset><legend>Delivery</legend>Soon</fieldset></form>
    <table><caption>Prices</caption><tr><th>Part<th>Cost<tr><td>Bolt<td>2</table>
    <ul><li>One<li>Two</ul><div role=alert>Careful</div><blockquote>Quoted</blockquote>
    <dialog open aria-labelledby=ask><p id=ask>Sure?</p>Think</dialog></main>
  <aside>Beside</aside><footer>Bottom</footer>`;
