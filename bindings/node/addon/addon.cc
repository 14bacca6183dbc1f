// mempin.h for JavaScript: JSON text in, JSON text out. src/engine.ts describes each function.
#include <mempin.h>
#include <napi.h>
#include <unistd.h>

#include <memory>
#include <new>

namespace {

using Event = std::unique_ptr<mempin_event, decltype(&mempin_event_free)>;
using Client = Napi::External<mempin_client>;

constexpr napi_type_tag client_tag = {0x6d656d70696e2d63, 0x9b1f4c07d2e8a653};

Event own(mempin_event *event)
{
    return {event, mempin_event_free};
}

Napi::Value json_of(Napi::Env env, const Event &event)
{
    return Napi::String::New(env, mempin_event_json(event.get()), mempin_event_size(event.get()));
}

Napi::Value fail(Napi::Env env, const char *message)
{
    if (!env.IsExceptionPending())
        Napi::Error::New(env, message).ThrowAsJavaScriptException();
    return {};
}

// A string's UTF-8, or null. std::string would end the process when memory runs out.
class Text {
public:
    explicit Text(Napi::Value value)
    {
        size_t size = 0;
        if (napi_get_value_string_utf8(value.Env(), value, nullptr, 0, &size) != napi_ok)
            return;
        bytes_.reset(new (std::nothrow) char[size + 1]);
        // With no buffer, this only measures again.
        napi_get_value_string_utf8(value.Env(), value, bytes_.get(), size + 1, &size);
        size_ = size;
    }

    const char *data() const
    {
        return bytes_.get();
    }

    size_t size() const
    {
        return size_;
    }

private:
    std::unique_ptr<char[]> bytes_;
    size_t size_ = 0;
};

mempin_client *client_of(Napi::Value value)
{
    bool ours = value.IsExternal() && value.As<Client>().CheckTypeTag(&client_tag);
    return ours ? value.As<Client>().Data() : nullptr;
}

uint64_t id_of(Napi::Value value)
{
    return static_cast<uint64_t>(value.As<Napi::Number>().Int64Value());
}

// One per Node environment: the main thread, or a worker.
class Addon : public Napi::Addon<Addon> {
public:
    Addon(Napi::Env /*env*/, Napi::Object exports)
    {
        DefineAddon(exports, {
                                 InstanceMethod("open", &Addon::open),
                                 InstanceMethod("ask", &Addon::ask),
                                 InstanceMethod("listen", &Addon::listen),
                                 InstanceMethod("keepAlive", &Addon::keep_alive),
                                 InstanceMethod("submit", &Addon::submit),
                                 InstanceMethod("cancel", &Addon::cancel),
                                 InstanceMethod("feed", &Addon::feed),
                                 InstanceMethod("next", &Addon::next),
                             });
    }

private:
    mempin_queue *queue_ = nullptr;
    napi_threadsafe_function on_events_ = nullptr;
    pid_t process_ = getpid();

    static void wake(void *context)
    {
        const auto *self = static_cast<Addon *>(context);
        // Between child_process's fork and its exec, Node's locks may be held by threads now gone.
        if (getpid() == self->process_)
            napi_call_threadsafe_function(self->on_events_, nullptr, napi_tsfn_nonblocking);
    }

    static void stop(void *context)
    {
        auto *self = static_cast<Addon *>(context);
        mempin_queue_free(self->queue_);
        self->queue_ = nullptr;
    }

    Napi::Value open(const Napi::CallbackInfo &info)
    {
        const Text options(info[0]);
        if (!options.data())
            return fail(info.Env(), "mempin could not copy the options");
        mempin_event *refusal = nullptr;
        mempin_client *client = mempin_client_new(options.data(), options.size(), &refusal);
        if (!client)
            return json_of(info.Env(), own(refusal));
        const Client handle = Client::New(
            info.Env(), client, [](Napi::Env, mempin_client *gone) { mempin_client_free(gone); });
        if (handle.IsEmpty())
            mempin_client_free(client);
        else
            handle.TypeTag(&client_tag);
        return handle;
    }

    Napi::Value ask(const Napi::CallbackInfo &info)
    {
        mempin_client *client = client_of(info[0]);
        const Text question(info[1]);
        if (!client || !question.data())
            return fail(info.Env(), "mempin could not copy the question");
        return json_of(info.Env(),
                       own(mempin_client_ask(client, question.data(), question.size())));
    }

    Napi::Value listen(const Napi::CallbackInfo &info)
    {
        const Napi::Env env = info.Env();
        if (on_events_)
            return fail(env, "mempin's queue already has a listener");
        if (napi_create_threadsafe_function(env, info[0], nullptr, Napi::String::New(env, "mempin"),
                                            0, 1, nullptr, nullptr, nullptr, nullptr,
                                            &on_events_) != napi_ok)
            return fail(env, "mempin could not listen to its queue");
        napi_unref_threadsafe_function(env, on_events_);
        // Hooks run last to first, so the queue stops waking before Node destroys the function.
        if (napi_add_env_cleanup_hook(env, stop, this) == napi_ok)
            queue_ = mempin_queue_new();
        if (!queue_)
            return fail(env, "mempin could not make its queue");
        mempin_queue_notify(queue_, wake, this);
        return env.Undefined();
    }

    void keep_alive(const Napi::CallbackInfo &info)
    {
        if (!queue_)
            return;
        if (info[0].ToBoolean())
            napi_ref_threadsafe_function(info.Env(), on_events_);
        else
            napi_unref_threadsafe_function(info.Env(), on_events_);
    }

    Napi::Value submit(const Napi::CallbackInfo &info)
    {
        const Text request(info[1]);
        const uint64_t id = request.data() ? mempin_submit(queue_, client_of(info[0]),
                                                           request.data(), request.size())
                                           : 0;
        return Napi::Number::New(info.Env(), static_cast<double>(id));
    }

    void cancel(const Napi::CallbackInfo &info)
    {
        if (queue_)
            mempin_cancel(queue_, id_of(info[0]));
    }

    void feed(const Napi::CallbackInfo &info)
    {
        const Text answer(info[1]);
        if (!answer.data())
            fail(info.Env(), "mempin could not copy the answer");
        else if (queue_)
            mempin_feed(queue_, id_of(info[0]), answer.data(), answer.size());
    }

    Napi::Value next(const Napi::CallbackInfo &info)
    {
        const Napi::Env env = info.Env();
        const Event event = own(queue_ ? mempin_next(queue_) : nullptr);
        if (!event)
            return env.Undefined();
        const Napi::Object taken = Napi::Object::New(env);
        taken.Set("id", static_cast<double>(mempin_event_id(event.get())));
        taken.Set("json", json_of(env, event));
        return taken;
    }
};

} // namespace

NODE_API_ADDON(Addon)
