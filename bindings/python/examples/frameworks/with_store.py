from mempin import Memory
from mempin.langgraph import MempinStore

with Memory(domain="ana") as memory:
    store = MempinStore(memory)  # for create_agent(store=...) or graph.compile(store=...)
    store.put(("notes",), "editor", {"text": "Switched to Neovim."})
    print(store.search(("notes",), query="neovim")[0].key)
