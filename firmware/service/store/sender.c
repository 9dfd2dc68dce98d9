#include "service/store/sender.h"

#include "store/logins.h"
#include "store/users.h"

__attribute__((noinline)) uint32_t role_of(const struct request *request)
{
    return request->login != NULL && request->login->id == request->login_id ? request->login->role : 0;
}

bool sender_has_name(const struct request *request, struct bytes name)
{
    const struct name own = users_name(role_of(request) != 0 ? users_with_id(request->login->user_id) : NO_USER);
    return name_is(&own, name);
}
